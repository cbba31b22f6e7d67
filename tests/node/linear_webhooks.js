// Gives each delivery on stdin to the webhook handler of Linear's own SDK, as it came and then tampered with.
import { json } from "node:stream/consumers";
import { LinearWebhookClient } from "@linear/sdk/webhooks";

const { secret, pushes } = await json(process.stdin);
const handler = new LinearWebhookClient(secret).createHandler();
const handled = [];
handler.on("*", (payload) => handled.push(`${payload.type}.${payload.action}`));

const statuses = [];
for (const { headers, body } of pushes) {
  for (const sent of [body, body.replace('"action"', ' "action"')]) {
    statuses.push((await handler(new Request("https://hooks.acme.example", { method: "POST", headers, body: sent }))).status);
  }
}
console.log(JSON.stringify({ handled, statuses }));

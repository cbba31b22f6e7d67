// Uploads, downloads and edits with Google's clients for Drive, Sheets and Docs.
import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { docs } from "@googleapis/docs";
import { auth, drive } from "@googleapis/drive";
import { sheets } from "@googleapis/sheets";

const signedIn = new auth.GoogleAuth({ scopes: ["https://www.googleapis.com/auth/drive"] });
const { files } = drive({ version: "v3", auth: signedIn });
const { spreadsheets } = sheets({ version: "v4", auth: signedIn });
const { documents } = docs({ version: "v1", auth: signedIn });

const CHUNK = 256 * 1024;
const DATA = Buffer.from(Array.from({ length: CHUNK + 5 }, (_, index) => index % 251));
const media = () => ({ mimeType: "application/octet-stream", body: Readable.from([DATA]) });
const download = async (fileId, headers) =>
  buffer((await files.get({ fileId, alt: "media" }, { responseType: "stream", headers })).data);

const plain = await files.create({ media: media() });
const named = await files.create({ requestBody: { name: "Multipart" }, media: media() });

// The client has no resumable upload of its own, so programs send one with its signed-in transport.
const url = "https://www.googleapis.com/upload/drive/v3/files?uploadType=resumable";
const session = (await signedIn.request({ url, method: "POST", data: { name: "Resumable" } })).headers.get("location");
const put = (start, end) =>
  signedIn.request({
    url: session,
    method: "PUT",
    body: DATA.subarray(start, end),
    headers: { "content-range": `bytes ${start}-${end - 1}/${DATA.length}` },
    validateStatus: (status) => status < 400,
  });
assert.equal((await put(0, CHUNK)).headers.get("range"), `bytes=0-${CHUNK - 1}`);
const resumed = await put(CHUNK, DATA.length);
for (const { data } of [plain, named, resumed]) assert.ok(DATA.equals(await download(data.id)));
assert.deepEqual(await download(named.data.id, { range: "bytes=3-9" }), DATA.subarray(3, 10));
await files.update({ fileId: named.data.id, media: { mimeType: "text/plain", body: "New" } });
assert.equal(String(await download(named.data.id)), "New");
await files.delete({ fileId: plain.data.id });
await assert.rejects(files.get({ fileId: plain.data.id }), { status: 404, message: /File not found/ });

const { spreadsheetId } = (await spreadsheets.create({ requestBody: { properties: { title: "Table" } } })).data;
const row = { requestBody: { values: [[1, 2, "=A1+B1"]] }, valueInputOption: "USER_ENTERED" };
await spreadsheets.values.append({ spreadsheetId, range: "Sheet1!A:C", ...row });
const { valueRanges } = (await spreadsheets.values.batchGet({ spreadsheetId, ranges: ["A1", "'Sheet1'!B1:C1"] })).data;
assert.deepEqual(valueRanges.map((it) => it.values), [[["1"]], [["2", "3"]]]);
assert.equal((await files.export({ fileId: spreadsheetId, mimeType: "text/csv" })).data, "1,2,3");

const requestBody = { name: "Letter", mimeType: "application/vnd.google-apps.document" };
const documentId = (await files.create({ requestBody, media: { mimeType: "text/markdown", body: "# Dear NAME" } })).data.id;
const requests = [{ replaceAllText: { containsText: { text: "NAME" }, replaceText: "Zoë" } }];
await documents.batchUpdate({ documentId, requestBody: { requests } });
const { paragraph } = (await documents.get({ documentId })).data.body.content[1];
assert.deepEqual([paragraph.elements[0].textRun.content, paragraph.paragraphStyle.namedStyleType], ["Dear Zoë\n", "HEADING_1"]);
const pdf = await files.export({ fileId: documentId, mimeType: "application/pdf" }, { responseType: "arraybuffer" });
assert.equal(Buffer.from(pdf.data).toString("latin1", 0, 5), "%PDF-");

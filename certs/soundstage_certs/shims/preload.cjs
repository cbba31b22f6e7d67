// Node loads this through NODE_OPTIONS. It sets the clock, and sends HTTPS through HTTPS_PROXY for clients that ignore
// that variable: fetch before Node 22, and any library that makes an https.Agent of its own.
"use strict";
const http = require("node:http");
const https = require("node:https");
const net = require("node:net");
const tls = require("node:tls");

const isOwn = (host) => (process.env.NO_PROXY ?? "").split(",").includes(host);

function tunnel(proxy, host, port, done) {
  host = host.replace(/^\[|\]$/g, "");
  if (isOwn(host)) {
    const socket = net.connect({ host, port, autoSelectFamily: true });
    return void socket.once("error", done).once("connect", () => done(null, socket.off("error", done)));
  }
  const credentials = Buffer.from(`${proxy.username}:${proxy.password}`).toString("base64");
  const target = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  http
    .request({
      host: proxy.hostname.replace(/^\[|\]$/g, ""),
      port: proxy.port,
      method: "CONNECT",
      path: target,
      agent: false,
      headers: { host: target, "proxy-authorization": `Basic ${credentials}` },
    })
    .once("connect", (reply, socket) => {
      if (reply.statusCode === 200) return done(null, socket);
      socket.destroy();
      done(new Error(`The proxy answered ${reply.statusCode} ${reply.statusMessage}`));
    })
    .once("error", done)
    .end();
}

function secureTunnel(proxy, options, done) {
  const { host } = options;
  tunnel(proxy, host, options.port || 443, (error, socket) => {
    if (error) return done(error);
    const servername = options.servername || (net.isIP(host) ? undefined : host);
    const secure = tls.connect({ ...options, path: undefined, servername, socket });
    secure.once("error", done).once("secureConnect", () => done(null, secure.off("error", done)));
  });
}

function patchAgents(proxy) {
  const connect = https.Agent.prototype.createConnection;
  https.Agent.prototype.createConnection = function (options, done) {
    // With a socket, the client has made its own tunnel.
    if (options.socket || options.socketPath || !done) return connect.apply(this, arguments);
    secureTunnel(proxy, options, done);
  };
}

function patchFetch(proxy) {
  const dispatcher = Symbol.for("undici.globalDispatcher.1");
  new Response(); // Loads fetch's internals, which set the dispatcher.
  const Agent = globalThis[dispatcher].constructor;
  if (Agent.name !== "Agent") return; // NODE_USE_ENV_PROXY has done the job.
  globalThis[dispatcher] = new Agent({
    connect: ({ protocol, hostname, port }, done) =>
      protocol === "https:"
        ? secureTunnel(proxy, { host: hostname, port }, done)
        : tunnel(proxy, hostname, port || 80, done),
  });
}

const clock = process.env.SOUNDSTAGE_CLOCK;
if (clock && require("node:fs").existsSync(clock)) require("./clock.cjs")(clock);

if (process.env.HTTPS_PROXY) {
  const proxy = new URL(process.env.HTTPS_PROXY);
  patchAgents(proxy);
  if (globalThis.Response) patchFetch(proxy);
}

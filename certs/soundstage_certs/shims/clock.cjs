// Puts Date on the world's time. The file holds how many milliseconds that is ahead of the real one.
// TLS and timers read the system's clocks, and are not affected.
"use strict";
const { openSync, readSync } = require("node:fs");

module.exports = function keepTime(path) {
  const [file, buffer, real] = [openSync(path), Buffer.alloc(32), Date.now];
  const now = () => real() + Number(buffer.latin1Slice(0, readSync(file, buffer, 0, buffer.length, 0)));
  Date.now = now;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (Real, parts, kind) => Reflect.construct(Real, parts.length ? parts : [now()], kind),
    apply: (Real) => new Real(now()).toString(),
  });

  if (!globalThis.Intl) return;
  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const { get: boundFormat } = Object.getOwnPropertyDescriptor(formats, "format");
  formats.formatToParts = function (moment = now()) {
    return formatToParts.call(this, moment);
  };
  Object.defineProperty(formats, "format", {
    get() {
      const format = boundFormat.call(this);
      return (moment = now()) => format(moment);
    },
  });
};

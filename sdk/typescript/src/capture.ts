import type { Readable } from "node:stream";

/** Keeps the start and the end of a stream, `limit` bytes in all. */
export class Capture {
  readonly closed: Promise<void>;
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);
  #dropped = 0;

  constructor(stream: Readable, limit: number) {
    const tailLimit = Math.floor(limit / 2);
    this.closed = new Promise((resolve) => stream.once("close", resolve));
    stream.on("data", (chunk: Buffer) => {
      const room = limit - tailLimit - this.#head.length;
      if (room) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
      const tail = Buffer.concat([this.#tail, chunk.subarray(room)]);
      const excess = Math.max(0, tail.length - tailLimit);
      this.#tail = tail.subarray(excess);
      this.#dropped += excess;
    });
  }

  get truncated(): boolean {
    return this.#dropped > 0;
  }

  get text(): string {
    const gap = this.truncated ? `\n[${this.#dropped} bytes left out]\n` : "";
    return Buffer.concat([this.#head, Buffer.from(gap), this.#tail]).toString();
  }
}

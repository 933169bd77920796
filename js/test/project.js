// What the tests read from the checkout. They themselves run outside it, on the installed package.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";

export const read = (path) => readFileSync(join(process.env.TPCA_PROJECT, path));
export const fixture = (name) => read(`tests/fixtures/${name}`);
export const lines = (bytes) => bytes.toString().trim().split("\n");
export const packets = (name) => lines(fixture(name)).map((line) => Buffer.from(line, "hex"));

/** Each stored stream and log of packets, with the host's checksum and size of its picture. */
export const expected = Object.fromEntries(
  lines(fixture("pixels.txt")).map((line) => {
    const [checksum, size, name] = line.split(" ");
    return [name, `${checksum} ${size}`];
  }),
);

/** A picture as `expected` describes it. */
export function described({ width, height, channels, data }) {
  const checksum = crc32(Uint8Array.from(data)).toString(16).padStart(8, "0");
  return `${checksum} ${width}x${height}x${channels}`;
}

/** The fenced block of the manual's page that comes first after a heading. */
export function example(heading) {
  const section = read("docs/javascript.md").toString().split(`## ${heading}\n`)[1];
  return section.match(/```\w+\n(.*?)```/s)[1];
}

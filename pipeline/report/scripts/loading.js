// Loads data on demand. A page opened from disk may not fetch, so each piece is a script that hands over its JSON.
"use strict";

const KEPT_PAYLOADS = 200;
const payloads = new Map();

function loadPayload(path) {
  const loading =
    payloads.get(path) ??
    new Promise((resolve, reject) => {
      const script = el("script", { src: path });
      script.onload = script.onerror = () => {
        script.remove();
        if (script.payload) return resolve(script.payload);
        payloads.delete(path);
        reject(new Error(`Could not read ${path}. Reload the page, and keep the data folder beside it.`));
      };
      document.head.append(script);
    });
  payloads.delete(path);
  payloads.set(path, loading);
  if (payloads.size > KEPT_PAYLOADS) payloads.delete(payloads.keys().next().value);
  return loading;
}

/** A row of the parts' table, numbered from 0 across them all. */
async function loadRow(parts, position) {
  for (const [path, size] of parts.flatMap((part) => part.chunks)) {
    if (position < size) return (await loadPayload(path))[position];
    position -= size;
  }
}

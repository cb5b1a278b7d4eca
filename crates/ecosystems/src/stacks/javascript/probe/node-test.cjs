// A reporter for `node --test` that writes its events, one JSON object to a line.
"use strict";

const EVENTS = ["test:start", "test:pass", "test:fail"];

/**
 * @param {string} type
 * @param {any} data
 */
function line(type, { details, ...rest }) {
  const cause = details?.error?.failureType;
  return `${JSON.stringify({ ...rest, event: type, kind: details?.type, cause })}\n`;
}

/** @param {AsyncIterable<{type: string, data: any}>} events */
async function* report(events) {
  for await (const { type, data } of events) {
    if (EVENTS.includes(type)) yield line(type, data);
  }
}

module.exports = Object.assign(report, { EVENTS, line });

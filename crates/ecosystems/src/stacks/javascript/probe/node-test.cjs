// A reporter for `node --test` that writes its events, one JSON object to a line.
"use strict";

const EVENTS = ["test:start", "test:pass", "test:fail"];

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* (events) {
  for await (const { type, data } of events) {
    if (EVENTS.includes(type)) {
      const { details, ...rest } = data;
      const cause = details?.error?.failureType;
      yield `${JSON.stringify({ ...rest, event: type, kind: details?.type, cause })}\n`;
    }
  }
};

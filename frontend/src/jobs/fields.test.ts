import { expect, test } from "vitest";
import { changesOf, fieldsOf } from "./fields";

const properties = {
  kind: { type: "string", const: "retrain" },
  kl_weight: { type: "number", minimum: 0, maximum: 100, default: 1 },
  steps: { anyOf: [{ type: "integer", minimum: 1 }, { type: "null" }] },
  balance: { type: "boolean", default: true },
};
const fields = fieldsOf({ components: { schemas: { Retrain: { properties } } } }, "Retrain");

test("fields follow the schema", () => {
  expect(fields).toMatchObject([
    { label: "KL weight", min: 0, max: 100, optional: false },
    { label: "Steps", type: "integer", min: 1, optional: true },
    { label: "Balance", type: "boolean" },
  ]);
});

test("only what differs is sent, and an emptied field is null", () => {
  const edits = { kl_weight: "2.0", steps: "", balance: "false" };
  expect(changesOf(fields, { kl_weight: 2, steps: 15 }, edits)).toEqual({
    steps: null,
    balance: false,
  });
});

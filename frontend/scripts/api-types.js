// Write src/api/schema.ts from the server's OpenAPI document or, with --check, fail if it is stale.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";

const python = fileURLToPath(new URL("../../.venv/bin/python", import.meta.url));
const target = new URL("../src/api/schema.ts", import.meta.url);

const describe = `import json
from glitchscope.api.app import describe_api
print(json.dumps(describe_api().openapi()))`;
const document = JSON.parse(execFileSync(python, ["-c", describe], { encoding: "utf8" }));
// A field with a default may be left out of a request.
const types =
  COMMENT_HEADER + astToString(await openapiTS(document, { defaultNonNullable: false }));

if (!process.argv.includes("--check")) {
  writeFileSync(target, types);
} else if (readFileSync(target, "utf8") !== types) {
  process.stderr.write("The API has changed. Run `npm --prefix frontend run api-types`.\n");
  process.exit(1);
}

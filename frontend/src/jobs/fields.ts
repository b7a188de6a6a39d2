/** Turn a model of the OpenAPI document into form fields, and edits into a request. */

export type Value = string | number | boolean | null;
export type Values = Record<string, Value | undefined>;

interface Property {
  type?: string;
  title?: string;
  description?: string;
  default?: Value;
  const?: Value;
  enum?: string[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  exclusiveMaximum?: number;
  anyOf?: Property[];
}

export interface OpenApiDocument {
  components: { schemas: Record<string, { properties: Record<string, Property> }> };
}

export interface Field {
  name: string;
  label: string;
  description: string;
  type: string;
  choices?: string[];
  min?: number;
  max?: number;
  optional: boolean;
  fallback: Value;
}

export function fieldsOf(document: OpenApiDocument, model: string): Field[] {
  return Object.entries(document.components.schemas[model].properties)
    .filter(([, property]) => property.const === undefined && property.type !== "array")
    .map(([name, property]) => {
      const variants = property.anyOf ?? [property];
      const main = variants.find(({ type }) => type !== "null") ?? property;
      return {
        name,
        label: labelOf(name),
        description: property.description ?? "",
        type: main.type ?? "string",
        choices: main.enum,
        min: main.minimum ?? main.exclusiveMinimum,
        max: main.maximum ?? main.exclusiveMaximum,
        optional: variants.some(({ type }) => type === "null"),
        fallback: property.default ?? null,
      };
    });
}

const LABELS: Record<string, string | undefined> = {
  learn_start: "From",
  learn_end: "Until",
  learn_ifo: "Detector",
  learn_snr_min: "Least SNR",
  learn_snr_max: "Greatest SNR",
  learn_frequency_min: "Lowest frequency",
  learn_frequency_max: "Highest frequency",
  f_min: "Lowest frequency",
  f_max: "Highest frequency",
  min_dist: "Least distance",
};

export function labelOf(name: string): string {
  if (Object.hasOwn(LABELS, name)) return LABELS[name]!;
  const words = name
    .replaceAll("_", " ")
    .replace(/\b(kl|q|snr|vae|umap)\b/g, (s) => s.toUpperCase());
  return words.length > 1 ? words[0].toUpperCase() + words.slice(1) : words;
}

/** Return the value that the server uses if the field is left out. */
export function startingValue(field: Field, base: Values): Value {
  const value = base[field.name];
  return value === undefined ? field.fallback : value;
}

function parse(field: Field, text: string): Value {
  if (text.trim() === "") return null;
  if (field.type === "boolean") return text === "true";
  return field.type === "string" ? text.trim() : Number(text);
}

/** Return those edits that differ from where their fields started, as typed values. */
export function changesOf(fields: Field[], base: Values, edits: Record<string, string>): Values {
  return Object.fromEntries(
    fields
      .filter((field) => field.name in edits)
      .map((field) => [field, parse(field, edits[field.name])] as const)
      .filter(([field, value]) => value !== startingValue(field, base))
      .map(([field, value]) => [field.name, value]),
  );
}

// The catalog of all fields that a generated form can contain.
import type { Random } from "../../../core/random.ts";
import { EncodedString } from "../../../encoding/encoded-string.ts";
import type { FieldKind } from "../kinds.ts";
import { type MeasuredText, type TextSegment, toSegments } from "../measured-text.ts";
import * as kindValues from "./kind-values.ts";
import * as values from "./values.ts";

type ValueGenerator = (random: Random, out: MeasuredText, person: values.Person) => void;

interface SectionSpec {
  title: string;
  /** Whether profile line names include the section title, as in "Manager email". */
  isNamedInProfile: boolean;
  fields: Record<string, ValueGenerator>;
  /** Decoy labels: no profile has a value for them, and no profile value could be mistaken for one. */
  decoyLabels: string[];
  /** Keyed by kind, then by label: a question's options, or a value generator. */
  nonTextFields: Partial<Record<FieldKind, Record<string, string[] | ValueGenerator>>>;
}

// A page may rotate a question's options, so they have no natural order. Option lists that several questions share must
// fit on one line of the narrowest column.
const YES_NO_OPTIONS = ["Yes", "No"];
const PHONE_TYPES = ["Home", "Work", "Cell"];
const CONTACT_METHODS = ["Call", "Text", "Post", "App"];

const SECTION_SPECS: SectionSpec[] = [
  {
    title: "Applicant",
    isNamedInProfile: true,
    fields: {
      Name: values.addName,
      "Date of birth": values.addBirthDate,
      Email: values.addEmail,
      Phone: values.addPhone,
      "Street address": values.addStreet,
      City: values.addCity,
      "Postal code": values.addPostalCode,
    },
    decoyLabels: ["Country", "Nationality", "Pronouns", "Fax"],
    nonTextFields: {
      checkbox: { "Reach by": CONTACT_METHODS, Licenses: ["Car", "Truck", "Forklift", "Motorcycle"] },
      radio: {
        "Phone type": PHONE_TYPES,
        Veteran: YES_NO_OPTIONS,
        Status: ["Single", "Married", "Divorced", "Widowed"],
      },
      multiline: {
        Notes: kindValues.addContactNote,
        "Mail address": kindValues.addMailingAddress,
        Needs: kindValues.addAccessNeeds,
      },
      comb: { "Badge number": kindValues.addCode, "Member number": kindValues.addCode },
      split: {
        Mobile: kindValues.addSplitPhone,
        "ID expiry": kindValues.addSplitDate,
        "Tax number": kindValues.addTaxNumber,
      },
    },
  },
  {
    title: "Manager",
    isNamedInProfile: true,
    fields: { Name: values.addName, Email: values.addEmail, Phone: values.addPhone },
    decoyLabels: ["Fax", "Extension", "Mail stop", "Room"],
    nonTextFields: {
      checkbox: { "Reach by": CONTACT_METHODS, Approves: ["Leave", "Travel", "Expenses", "Overtime"] },
      radio: { "Phone type": PHONE_TYPES, "On site": YES_NO_OPTIONS },
      multiline: { Notes: kindValues.addContactNote },
      comb: { "Badge number": kindValues.addCode },
      split: { Mobile: kindValues.addSplitPhone, "ID expiry": kindValues.addSplitDate },
    },
  },
  {
    title: "Emergency contact",
    isNamedInProfile: true,
    fields: {
      Name: values.addName,
      Relationship: values.addRelationship,
      Email: values.addEmail,
      Phone: values.addPhone,
    },
    decoyLabels: ["Fax", "Language", "Employer", "Best time to call"],
    nonTextFields: {
      checkbox: { "Reach by": CONTACT_METHODS },
      radio: { "Phone type": PHONE_TYPES, "Next of kin": YES_NO_OPTIONS },
      multiline: { Notes: kindValues.addContactNote, "Mail address": kindValues.addMailingAddress },
      comb: { "Member number": kindValues.addCode },
      split: { Mobile: kindValues.addSplitPhone },
    },
  },
  {
    title: "Employment",
    isNamedInProfile: false,
    fields: {
      "Employee ID": values.addEmployeeId,
      "Job title": values.addJobTitle,
      Department: values.addDepartment,
      "Start date": values.addStartDate,
    },
    decoyLabels: ["Cost center", "Pay grade", "Shift", "End date"],
    nonTextFields: {
      checkbox: {
        Benefits: ["Medical", "Dental", "Vision", "Life"],
        Sites: ["North", "South", "East", "West", "Remote"],
        Equipment: ["Laptop", "Monitor", "Keys"],
      },
      radio: { Contract: ["Full-time", "Part-time", "Temporary"], "Pay period": ["Weekly", "Biweekly", "Monthly"] },
      multiline: { "Main duties": kindValues.addDuties },
      comb: { "Payroll code": kindValues.addCode, "Position code": kindValues.addCode },
      split: { "Review date": kindValues.addSplitDate, "Transfer date": kindValues.addSplitDate },
    },
  },
];

/** Suffixes appended to a field's label on a reserved box, which must stay empty. */
const RESERVED_BOX_SUFFIXES = ["office use", "staff only", "leave blank", "do not fill"];

/** A label and the definition of its field. */
export interface CatalogItem {
  /** The index in CATALOG_ITEMS. */
  id: number;
  kind: "text" | FieldKind;
  /** Empty for an unlabelled region. */
  label: string;
  /** The name of the item's profile line. */
  name: EncodedString;
  sectionIndex: number;
  /** For a text item, a bit that is unique within its section. */
  bit: number;
  options: readonly TextSegment[];
  addValue: ValueGenerator;
}

const catalogItems: CatalogItem[] = [];

function addItem(
  kind: CatalogItem["kind"],
  sectionIndex: number,
  label: string,
  value: string[] | ValueGenerator = [],
): CatalogItem {
  const { title, isNamedInProfile } = SECTION_SPECS[sectionIndex];
  const textItemCount = catalogItems.filter(
    (item) => item.kind === "text" && item.sectionIndex === sectionIndex,
  ).length;
  const name = isNamedInProfile ? `${title} ${label.replace(/^[A-Z][a-z]/, (start) => start.toLowerCase())}` : label;
  const isQuestion = Array.isArray(value);
  catalogItems.push({
    id: catalogItems.length,
    kind,
    label,
    name: new EncodedString(name),
    sectionIndex,
    bit: kind === "text" ? 1 << textItemCount : 0,
    options: isQuestion ? toSegments(value) : [],
    addValue: isQuestion ? (): void => {} : value,
  });
  return catalogItems[catalogItems.length - 1];
}

/** The single-line text fields that a profile can have values for. They are the first entries of CATALOG_ITEMS. */
export const TEXT_FIELDS: readonly CatalogItem[] = SECTION_SPECS.flatMap(({ fields }, sectionIndex) =>
  Object.entries(fields).map(([label, addValue]) => addItem("text", sectionIndex, label, addValue)),
);

export interface CatalogSection {
  title: string;
  /** Every text item that the section can show, in bit order: its fields, then its decoys. */
  textItems: CatalogItem[];
}

export const CATALOG_SECTIONS: readonly CatalogSection[] = SECTION_SPECS.map(
  ({ title, decoyLabels }, sectionIndex) => ({
    title,
    textItems: [
      ...TEXT_FIELDS.filter((item) => item.sectionIndex === sectionIndex),
      ...decoyLabels.map((label) => addItem("text", sectionIndex, label)),
    ],
  }),
);

export const UNLABELLED_ITEM: CatalogItem = Object.assign(addItem("text", 0, ""), { bit: 0 });

for (const [sectionIndex, { nonTextFields }] of SECTION_SPECS.entries()) {
  for (const [kind, fields] of Object.entries(nonTextFields))
    for (const [label, value] of Object.entries(fields)) addItem(kind as FieldKind, sectionIndex, label, value);
}

/** For each of TEXT_FIELDS, the similarly labelled boxes that must stay empty. */
export const RESERVED_BOXES: readonly CatalogItem[][] = TEXT_FIELDS.map(({ sectionIndex, label }) =>
  RESERVED_BOX_SUFFIXES.map((suffix) => addItem("empty", sectionIndex, `${label} (${suffix})`)),
);

/** Text items, then the other kinds, then the reserved boxes. */
export const CATALOG_ITEMS: readonly CatalogItem[] = catalogItems;

/** The fields of every curriculum tier, as indexes into TEXT_FIELDS. */
export const TIER_FIELD_IDS = ["Employee ID", "Applicant name", "Manager name", "Applicant date of birth"].map((name) =>
  TEXT_FIELDS.findIndex((field) => field.name.text === name),
);

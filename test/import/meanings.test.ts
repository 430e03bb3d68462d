import { AnnotationFlags, PDFName } from "pdf-lib";
import { expect, test } from "vitest";
import { inferValueKind } from "../../src/envs/form-fill/imported/value-names.ts";
import { createAllKindsForm, FormBuilder, importTestForm } from "./support.ts";

const summarizeWidgets = (widgets) =>
  widgets.map(({ name, option, value, reported }) => (name ? [name, option ?? value] : reported));

test("each widget kind is assigned a name and a value kind", async () => {
  const { widgets, report } = await importTestForm(await createAllKindsForm());
  expect(
    widgets.map(({ kind, name, option, value }) => [kind, name, option, value].filter(Boolean).join(" / ")),
  ).toEqual([
    "text / Given name / given_name",
    "text / Family name / family_name",
    "text / Date of birth / birth_date",
    "comb / ZIP code / zip",
    ...Array(3).fill("comb / Social Security number / ssn"),
    ...["Yes", "No"].map((option) => `radio / Are you a veteran? / ${option} / one`),
    ...["Morning", "Evening", "Night", "None"].map((option) => `checkbox / Shifts / ${option} / some`),
    "multiline / Comments / sentence",
    "text",
  ]);
  expect(widgets[2].format).toBe("DD.MM.YYYY");
  expect(report.pages).toMatchObject([{ widgets: 15, askable: 14, fields: 8, reported: [{ id: "w15" }] }]);
});

test("a widget that cannot be filled in is listed with the reason", async () => {
  const builder = await FormBuilder.create();
  builder.addTextField("City").enableReadOnly();
  builder.addTextField("County").acroField.getWidgets()[0].setFlag(AnnotationFlags.Hidden);
  builder.addTextField("Country", { x: 700 });
  builder.form
    .createButton("print")
    .addToPage("Print", builder.page, { x: 200, y: builder.advanceRow(), width: 60, height: 16 });
  const { acroField } = builder.addTextField("Sign");
  await builder.document.save();
  acroField.dict.set(PDFName.of("FT"), PDFName.of("Sig"));
  builder.addTextField("Signature of applicant");
  const { widgets } = await importTestForm(builder);
  expect(widgets.map(({ kind, name, reported }) => [kind, name, reported])).toEqual([
    ["read_only", null, "read-only"],
    ["hidden", null, "hidden"],
    ["off_page", null, "off the visible page"],
    ["button", null, "a button"],
    ["signature", null, "a signature"],
    ["text", null, "a signature"],
  ]);
});

test("unknown and ambiguous widgets are excluded from tasks", async () => {
  const builder = await FormBuilder.create();
  builder.addTextField("City").addToPage(builder.page, { x: 200, y: builder.advanceRow(), width: 200, height: 16 });
  builder.addTextField("Code section");
  builder.addTextField("First name", { name: "last_name" });
  builder.addTextField("Favourite colour", { tooltip: "Email" });
  builder.addTextField("Phone", { width: 12 });
  const y = builder.advanceRow();
  builder.addTextField("County", { y });
  builder.addTextField("", { tooltip: "Country", y, x: 210 });
  builder.addCheckboxes("", ["I agree"]);
  expect(summarizeWidgets((await importTestForm(builder)).widgets)).toEqual([
    ...Array(2).fill("ambiguous: another widget on the page reads the same"),
    "unknown: its name does not say what kind of value it takes",
    "ambiguous: its tooltip says given_name, and its field name says family_name",
    "unknown: nothing that is printed near it matches its name",
    "no phone value fits it",
    ...Array(2).fill("ambiguous: it lies on top of another widget"),
    expect.stringContaining("a lone box"),
  ]);
});

test("headings, field names, drop-downs, dates in parts and standalone checkboxes are classified", async () => {
  const builder = await FormBuilder.create();
  for (const addressType of ["Home", "Work"]) {
    builder.drawText(`${addressType} address`, 72, builder.advanceRow());
    builder.addTextField("City", { tooltip: `Part 2. ${addressType} address. 3.a. Enter the city (if any).` });
  }
  builder.addTextField("Email", { tooltip: "undefined", name: "Pt1Line4_EmailAddress[0]" });
  let y = builder.advanceRow();
  builder.drawText("Region", 72, y + 4);
  const dropdown = builder.setTooltip(builder.form.createDropdown("d"), "Region");
  dropdown.setOptions(["-- Select one --", "North", "South"]);
  dropdown.addToPage(builder.page, { x: 200, y, width: 100, height: 16 });
  y = builder.advanceRow();
  for (const [index, unit] of ["day", "month", "year"].entries())
    builder.addTextField(index === 0 ? "Start date" : "", {
      tooltip: `Start date, ${unit}`,
      x: 200 + 45 * index,
      width: 38,
      y,
    });
  builder.addCheckboxes("", ["Student", "Retired"]);
  builder.addTextField("Name (Last, First)");
  const { widgets } = await importTestForm(builder);
  expect(summarizeWidgets(widgets)).toEqual([
    ["Home address, city", "city"],
    ["Work address, city", "city"],
    ["Email Address", "email"],
    ["Region", "listed"],
    ...Array(3).fill(["Start date", "date"]),
    ["Box to tick", "Student"],
    ["Box to tick", "Retired"],
    ["Name", "name_last_first"],
  ]);
  expect([widgets[3].choices, widgets[4].format]).toEqual([["North", "South"], "DD/MM/YYYY"]);
});

test("labels are phrases, without leader dots, rules or characters that the font lacks", async () => {
  const builder = await FormBuilder.create();
  builder.addTextField("Phone");
  builder.drawText("Wages and tips . . . . . . . . . 1a", 72, 500);
  builder.drawText("City: ____________ State: ______", 72, 480);
  builder.drawText("Left column", 72, 460);
  builder.drawText("Right column", 300, 460);
  builder.page.drawText("\u2751", { x: 72, y: 440, size: 9, font: await builder.document.embedFont("ZapfDingbats") });
  builder.drawText("Office copy", 30, 300, 90);
  expect((await importTestForm(builder)).labels.map(({ text }) => text)).toEqual([
    "Phone",
    "Wages and tips",
    "1a",
    "City:",
    "State:",
    "Left column",
    "Right column",
    "Office copy",
  ]);
});

test.each([
  ["Employer's business name", "organization"],
  ["Name of attending physician", "full_name"],
  ["Name of product", null],
  ["State ID", "identifier"],
  ["State of birth", "state"],
  ["Email address", "email"],
  ["Web address", null],
  ["Number of dependents", "count"],
  ["City, State, ZIP", "city_state_zip"],
  ["Name and title", null],
  ["Signature and date", null],
  ["Name of applicant's employer", "organization"],
  ["Phone number of witness", "phone"],
  ["Telephone, including area code", "phone"],
  ["Last name, first name, middle initial", "name_last_first"],
  ["Phone/Email", null],
  ["Last four digits of SSN", null],
  ["Passport expiration date", "future_date"],
])("the value kind of %s is %s", (name, kind) => expect(inferValueKind(name)).toBe(kind));

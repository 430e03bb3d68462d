import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadEnvironment } from "../../src/index.ts";
import { createFunctionCall, openForm } from "../support/forms.ts";

describe("the reward", () => {
  const TIER_ARGS = { curriculum_tier: 1 };

  test.each([
    ["10 pt", 12, { font_size: 10 }, 1],
    ["12 pt", 12, { font_size: 12 }, 1],
    ["9 pt where 10 fits", 12, { font_size: 9 }, 0],
    ["the largest size that fits", 9, { font_size: 9 }, 1],
    ["less than the largest size that fits", 9, { font_size: 8 }, 0],
    ["overflow", 9, { font_size: 10 }, 0],
    ["centred text", 12, { align: "center" }, 0],
    ["right-aligned text", 12, { align: "right" }, 0],
  ])("for %s", async (_, maxFontSize, overrides, expectedSuccessCount) => {
    const { session, fields, writeField } = await openForm(10_000, TIER_ARGS);
    const reply = writeField(
      fields.find((field) => field.largest_fitting_size === maxFontSize),
      overrides,
    );
    expect(reply.overflow).toBe(overrides.font_size > maxFontSize);
    expect(session.result().reward).toBe(expectedSuccessCount / 4);
  });

  test("needs the exact value in the correct region", async () => {
    const { session, fields, decoys, writeField } = await openForm(10_000, TIER_ARGS);
    const nameField = fields.find((field) => field.name === "Applicant name");
    const [otherField] = fields.filter((field) => field !== nameField);
    writeField(nameField, { text: nameField.value.toUpperCase() });
    writeField(nameField, { text: `${nameField.value} ` });
    writeField(nameField, { region_id: otherField.region_id });
    writeField(nameField, { region_id: decoys[0].region_id });
    expect(session.result()).toMatchObject({ reward: 0, metrics: { decoys_written: 1 } });
  });

  test("does not depend on done or on decoys, though task_success needs done", async () => {
    for (const shouldSubmit of [true, false]) {
      const { session, fields, decoys, callTool, writeField } = await openForm(10_001, TIER_ARGS);
      for (const field of fields) writeField(field);
      writeField(fields[0], { region_id: decoys[0].region_id });
      if (shouldSubmit) expect(callTool("done")).toEqual({ submitted: true });
      else expect(session.send({ role: "assistant", content: "Finished." })).toEqual([]);
      expect(session.result()).toEqual({
        reward: 1,
        metrics: {
          field_success: 1,
          done_called: Number(shouldSubmit),
          fields_succeeded: 4,
          task_success: Number(shouldSubmit),
          decoys_written: 1,
          num_turns: 6,
          total_tool_calls: shouldSubmit ? 6 : 5,
        },
        stop_condition: shouldSubmit ? "done" : "no_tools_called",
      });
    }
  });
});

describe("the tools", () => {
  test("inspect_page returns a constant result that contains no answers", async () => {
    const { fields, callTool, writeField } = await openForm(3);
    const page = callTool("inspect_page");
    writeField(fields[0]);
    expect(callTool("inspect_page", "")).toEqual(page);
    expect(Object.keys(page)).toEqual(["labels", "regions"]);
    expect(new Set([...page.labels, ...page.regions].map((item) => String(Object.keys(item))))).toEqual(
      new Set(["text,bbox", "id,bbox"]),
    );
    expect(page.regions).toContainEqual({ id: fields[0].region_id, bbox: fields[0].bbox });
  });

  test("write_text replaces the text, clear_region removes it, and inspect_regions reports both", async () => {
    const { session, fields, decoys, callTool, writeField } = await openForm(3);
    const { region_id } = decoys[0];
    writeField(fields[0], { region_id, text: "first" });
    writeField(fields[0], { region_id, text: '"\\Ł', font_size: 7, align: "right" });
    const entry = { region_id, text: '"\\Ł', font_size: 7, align: "right", overflow: false };
    expect(callTool("inspect_regions")).toEqual({ regions: [entry] });
    expect(callTool("clear_region", { region_id })).toEqual({ region_id, cleared: true });
    expect(callTool("inspect_regions", { region_ids: null })).toEqual({ regions: [] });
    expect(callTool("inspect_regions", { region_ids: [region_id] })).toEqual({
      regions: [{ region_id, text: "", font_size: null, align: null, overflow: false }],
    });
    writeField(fields[0], { region_id, text: "" });
    expect(session.result().metrics.decoys_written).toBe(0);
  });

  test.each([
    ["write_text", "{oops", "not valid JSON"],
    ["write_text", "[]", "must be a JSON object"],
    ["write_text", '"{}"', "must be a JSON object"],
    ["write_txt", {}, 'did you mean "write_text"'],
    ["constructor", {}, "unknown tool"],
    ["write_text", { region_id: "r999" }, 'unknown region_id "r999"'],
    ["write_text", { region_id: "box" }, 'unknown region_id "box"'],
    ["write_text", { region_id: 7 }, "region_id must be a string"],
    ["write_text", { text: undefined }, "text is required"],
    ["write_text", { font_size: "10" }, "font_size must be an integer"],
    ["write_text", { font_size: 9.5 }, "font_size must be an integer"],
    ["write_text", { font_size: 5 }, "from 6 to 12"],
    ["write_text", { font_size: 13 }, "from 6 to 12"],
    ["write_text", { align: "justify" }, "align must be"],
    ["write_text", { size: 10 }, 'unknown argument "size"'],
    ["write_text", { text: "a\nb" }, "control character U+000A"],
    ["write_text", { text: "a😀" }, "no character U+1F600"],
    ["write_text", { text: "a".repeat(1001) }, "the limit is 1000"],
    ["write_text", { text: "a".repeat(200_000) }, "the limit is 100000"],
    ["inspect_regions", '{"region_ids":["r999"]}', "unknown region_id"],
    ["done", '{"now":true}', "unknown argument"],
  ])(
    "a malformed call to %s does not modify the state, and its error states the cause (%#)",
    async (name, args, cause) => {
      const { session, fields, callTool, writeField } = await openForm(5);
      writeField(fields[0]);
      const validArgs = { region_id: fields[0].region_id, text: "other", font_size: 10 };
      expect(callTool(name, typeof args === "string" ? args : { ...validArgs, ...args }).error).toContain(cause);
      expect(session.result()).toMatchObject({
        metrics: { fields_succeeded: 1, total_tool_calls: 2 },
        stop_condition: null,
      });
    },
  );
});

describe("budgets", () => {
  test("the 50th call runs, and ends the episode", async () => {
    const { session, fields, callTool, writeField } = await openForm(1);
    expect(session.messages[0].content).toContain("50 tool calls, including done.");
    for (let callIndex = 0; callIndex < 49; callIndex++) callTool("inspect_regions");
    writeField(fields[0]);
    expect(session.result()).toMatchObject({ metrics: { fields_succeeded: 1 }, stop_condition: "max_tool_calls" });
    expect(() => callTool("done")).toThrow("episode has ended");
  });

  test("done may be the last call of the budget", async () => {
    const { session, send } = await openForm(1, { max_tool_calls: 2 });
    send(createFunctionCall("inspect_page"), createFunctionCall("done"));
    expect(session.result()).toMatchObject({ metrics: { num_turns: 1 }, stop_condition: "done" });
  });

  test.each([
    ["after done", {}, "done", "done"],
    ["beyond max_tool_calls", { max_tool_calls: 1 }, "inspect_page", "max_tool_calls"],
  ])("calls %s get a reply but are not executed", async (_, args, firstToolName, stop_condition) => {
    const { session, fields, send } = await openForm(1, args);
    const [{ region_id, value, required_size }] = fields;
    const replies = send(
      createFunctionCall(firstToolName),
      createFunctionCall("write_text", { region_id, text: value, font_size: required_size }),
    );
    expect(replies[1].error).toContain("not run");
    expect(session.result()).toMatchObject({ reward: 0, metrics: { total_tool_calls: 1 }, stop_condition });
  });

  test("calls in turn number max_turns do not run", async () => {
    const { session, fields, writeField } = await openForm(1, { max_turns: 3 });
    expect(session.messages[0].content).toContain("in at most 2 messages");
    expect(fields.slice(0, 3).map((field) => "error" in writeField(field))).toEqual([false, false, true]);
    expect(session.result()).toMatchObject({
      metrics: { fields_succeeded: 2, num_turns: 3 },
      stop_condition: "max_turns",
    });
  });
});

describe("sessions", () => {
  test("no reply throws, and every call gets a tool reply with its id", async () => {
    const environment = await loadEnvironment("pdf-form-fill");
    const anyArbitrary = fc.anything({
      withBigInt: true,
      withNullPrototype: true,
      withSparseArray: true,
      stringUnit: "binary",
    });
    const valueArbitrary = fc.oneof(anyArbitrary, fc.constantFrom("r1", "r20", 10, "left", ["r1"]));
    const argsArbitrary = fc.dictionary(
      fc.constantFrom("region_id", "region_ids", "text", "font_size", "align", "__proto__"),
      valueArbitrary,
    );
    const nameArbitrary = fc.oneof(
      anyArbitrary,
      fc.constantFrom(...environment.tools.map((tool) => tool.function.name)),
    );
    const callArbitrary = fc.oneof(
      anyArbitrary,
      fc.record({
        id: anyArbitrary,
        function: fc.record({ name: nameArbitrary, arguments: fc.oneof(anyArbitrary, fc.json(), argsArbitrary) }),
      }),
    );
    const replyArbitrary = fc.oneof(
      anyArbitrary,
      fc.record({
        content: anyArbitrary,
        tool_calls: fc.oneof(anyArbitrary, fc.array(callArbitrary), fc.array(callArbitrary)),
      }),
    );
    await fc.assert(
      fc.property(fc.array(replyArbitrary), (replies) => {
        const session = environment.start(0);
        for (const message of replies) {
          if (session.done) break;
          const toolReplies = session.send(message);
          const calls = session.messages.at(-toolReplies.length - 1).tool_calls ?? [];
          expect(toolReplies.map((toolReply) => toolReply.tool_call_id)).toEqual(calls.map(({ id }) => id));
          for (const toolReply of toolReplies) JSON.parse(toolReply.content);
        }
        expect(session.messages.every(({ content }) => typeof content === "string")).toBe(true);
        expect(session.result().reward).toBe(0);
      }),
      { seed: 7, numRuns: 400 },
    );
  });

  test("deeply nested and circular arguments get an error reply", async () => {
    const { session } = await openForm(0);
    const circularObject = {};
    circularObject.self = circularObject;
    for (const args of ["[".repeat(40_000) + "]".repeat(40_000), circularObject]) {
      const [toolReply] = session.send({ tool_calls: [{ function: { name: "done", arguments: args } }] });
      expect(JSON.parse(toolReply.content)).toHaveProperty("error");
    }
  });

  test("open sessions are isolated from each other", async () => {
    const openForms = await Promise.all([1, 2, 3].map((seed) => openForm(seed)));
    for (let fieldIndex = 0; fieldIndex < 18; fieldIndex++) {
      for (const { fields, writeField } of openForms) if (fieldIndex < fields.length) writeField(fields[fieldIndex]);
    }
    expect(openForms.map(({ session }) => session.result().reward)).toEqual([1, 1, 1]);
  });

  test.each([-1, 1.5, Number.NaN, "7"])("the seed %s is rejected", async (seed) => {
    const environment = await loadEnvironment("pdf-form-fill");
    expect(() => environment.start(seed)).toThrow("a seed must be an integer");
  });
});

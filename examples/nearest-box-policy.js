// A custom policy for pdf-form-fill. It reads and writes chat messages, as a model does. It selects the box
// nearest to the first matching label and ignores the section headings, so it scores about 0.5.
//   rollmill run pdf-form-fill --policy ./examples/nearest-box-policy.js --policy-args '{"font_size": 10}'

/** @typedef {[number, number, number, number]} Box */

/** @param {string} name @param {object} args */
function createToolCall(name, args = {}) {
  return { type: "function", function: { name, arguments: JSON.stringify(args) } };
}

/** @param {Box} a @param {Box} b */
function computeBoxDistance(a, b) {
  return Math.max(0, a[0] - b[2], b[0] - a[2]) + Math.max(0, a[1] - b[3], b[1] - a[3]);
}

/**
 * @param {{ font_size?: number }} args The JSON given with --policy-args.
 * @returns {import("rollmill").ChatPolicy}
 */
export default function createPolicy({ font_size = 10 }) {
  return {
    act({ messages }) {
      const pageMessage = messages.find((message) => message.role === "tool");
      if (!pageMessage) return { tool_calls: [createToolCall("inspect_page")] };

      const { labels, regions } = JSON.parse(pageMessage.content);
      const profile = messages.find((message) => message.role === "user").content;
      const writeCalls = [...profile.matchAll(/^(.+?): (.+)$/gm)].map(([, name, text]) => {
        const label = labels.find((label) => name.toLowerCase().endsWith(label.text.toLowerCase().replace(":", "")));
        const [nearestRegion] = regions.toSorted(
          (a, b) => computeBoxDistance(a.bbox, label.bbox) - computeBoxDistance(b.bbox, label.bbox),
        );
        return createToolCall("write_text", { region_id: nearestRegion.id, text, font_size });
      });
      return { tool_calls: [...writeCalls, createToolCall("done")] };
    },
  };
}

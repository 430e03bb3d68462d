import { PyTuple } from "../runtime/collections.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { type NativeBody, PyModule } from "../runtime/natives.ts";
import { PyFloat } from "../runtime/scalars.ts";
import type { Value } from "../runtime/values.ts";

function computeHue(channels: readonly number[], max: number, range: number): number {
  const [red, green, blue] = channels.map((channel) => (max - channel) / range);
  const hue = [blue - green, 2 + red - blue, 4 + green - red][channels.indexOf(max)] / 6;
  return (hue % 1) + (hue < 0 ? 1 : 0);
}

function createRgbConverter(computeComponents: (hue: number, max: number, min: number) => number[]): NativeBody {
  return (...values: Value[]) => {
    const channels = values.map((value) => (value instanceof PyFloat ? value.value : Number.NaN));
    if (!channels.every((channel) => channel >= 0 && channel <= 1))
      throw new Unsupported("a color whose channels are not floats from 0 to 1");
    const [max, min] = [Math.max(...channels), Math.min(...channels)];
    const components = computeComponents(max === min ? 0 : computeHue(channels, max, max - min), max, min);
    return new PyTuple(components.map((component) => new PyFloat(component)));
  };
}

export const COLORSYS_MODULE = new PyModule(
  "colorsys",
  {},
  {
    "rgb_to_hsv(r, g, b)": createRgbConverter((hue, max, min) => [hue, max === min ? 0 : (max - min) / max, max]),
    "rgb_to_hls(r, g, b)": createRgbConverter((hue, max, min) => {
      const sum = max + min;
      return [hue, sum / 2, max === min ? 0 : (max - min) / (sum <= 1 ? sum : 2 - max - min)];
    }),
  },
);

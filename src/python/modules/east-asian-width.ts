// JavaScript does not expose this Unicode property. The table is what Python 3.12 reports, for Unicode 15.0.

/** The start of each range of code points with the same width, as `code point:width`. */
const WIDTH_RANGE_TABLE = `0:N 20:Na 7f:N a1:A a2:Na a4:A a5:Na a7:A a9:N aa:A ab:N ac:Na ad:A af:Na b0:A b5:N b6:A bb:N bc:A c0:N
  c6:A c7:N d0:A d1:N d7:A d9:N de:A e2:N e6:A e7:N e8:A eb:N ec:A ee:N f0:A f1:N f2:A f4:N f7:A fb:N fc:A
  fd:N fe:A ff:N 101:A 102:N 111:A 112:N 113:A 114:N 11b:A 11c:N 126:A 128:N 12b:A 12c:N 131:A 134:N 138:A
  139:N 13f:A 143:N 144:A 145:N 148:A 14c:N 14d:A 14e:N 152:A 154:N 166:A 168:N 16b:A 16c:N 1ce:A 1cf:N
  1d0:A 1d1:N 1d2:A 1d3:N 1d4:A 1d5:N 1d6:A 1d7:N 1d8:A 1d9:N 1da:A 1db:N 1dc:A 1dd:N 251:A 252:N 261:A
  262:N 2c4:A 2c5:N 2c7:A 2c8:N 2c9:A 2cc:N 2cd:A 2ce:N 2d0:A 2d1:N 2d8:A 2dc:N 2dd:A 2de:N 2df:A 2e0:N
  300:A 370:N 391:A 3a2:N 3a3:A 3aa:N 3b1:A 3c2:N 3c3:A 3ca:N 401:A 402:N 410:A 450:N 451:A 452:N 1100:W
  1160:N 2010:A 2011:N 2013:A 2017:N 2018:A 201a:N 201c:A 201e:N 2020:A 2023:N 2024:A 2028:N 2030:A 2031:N
  2032:A 2034:N 2035:A 2036:N 203b:A 203c:N 203e:A 203f:N 2074:A 2075:N 207f:A 2080:N 2081:A 2085:N 20a9:H
  20aa:N 20ac:A 20ad:N 2103:A 2104:N 2105:A 2106:N 2109:A 210a:N 2113:A 2114:N 2116:A 2117:N 2121:A 2123:N
  2126:A 2127:N 212b:A 212c:N 2153:A 2155:N 215b:A 215f:N 2160:A 216c:N 2170:A 217a:N 2189:A 218a:N 2190:A
  219a:N 21b8:A 21ba:N 21d2:A 21d3:N 21d4:A 21d5:N 21e7:A 21e8:N 2200:A 2201:N 2202:A 2204:N 2207:A 2209:N
  220b:A 220c:N 220f:A 2210:N 2211:A 2212:N 2215:A 2216:N 221a:A 221b:N 221d:A 2221:N 2223:A 2224:N 2225:A
  2226:N 2227:A 222d:N 222e:A 222f:N 2234:A 2238:N 223c:A 223e:N 2248:A 2249:N 224c:A 224d:N 2252:A 2253:N
  2260:A 2262:N 2264:A 2268:N 226a:A 226c:N 226e:A 2270:N 2282:A 2284:N 2286:A 2288:N 2295:A 2296:N 2299:A
  229a:N 22a5:A 22a6:N 22bf:A 22c0:N 2312:A 2313:N 231a:W 231c:N 2329:W 232b:N 23e9:W 23ed:N 23f0:W 23f1:N
  23f3:W 23f4:N 2460:A 24ea:N 24eb:A 254c:N 2550:A 2574:N 2580:A 2590:N 2592:A 2596:N 25a0:A 25a2:N 25a3:A
  25aa:N 25b2:A 25b4:N 25b6:A 25b8:N 25bc:A 25be:N 25c0:A 25c2:N 25c6:A 25c9:N 25cb:A 25cc:N 25ce:A 25d2:N
  25e2:A 25e6:N 25ef:A 25f0:N 25fd:W 25ff:N 2605:A 2607:N 2609:A 260a:N 260e:A 2610:N 2614:W 2616:N 261c:A
  261d:N 261e:A 261f:N 2640:A 2641:N 2642:A 2643:N 2648:W 2654:N 2660:A 2662:N 2663:A 2666:N 2667:A 266b:N
  266c:A 266e:N 266f:A 2670:N 267f:W 2680:N 2693:W 2694:N 269e:A 26a0:N 26a1:W 26a2:N 26aa:W 26ac:N 26bd:W
  26bf:A 26c0:N 26c4:W 26c6:A 26ce:W 26cf:A 26d4:W 26d5:A 26e2:N 26e3:A 26e4:N 26e8:A 26ea:W 26eb:A 26f2:W
  26f4:A 26f5:W 26f6:A 26fa:W 26fb:A 26fd:W 26fe:A 2700:N 2705:W 2706:N 270a:W 270c:N 2728:W 2729:N 273d:A
  273e:N 274c:W 274d:N 274e:W 274f:N 2753:W 2756:N 2757:W 2758:N 2776:A 2780:N 2795:W 2798:N 27b0:W 27b1:N
  27bf:W 27c0:N 27e6:Na 27ee:N 2985:Na 2987:N 2b1b:W 2b1d:N 2b50:W 2b51:N 2b55:W 2b56:A 2b5a:N 2e80:W
  2e9a:N 2e9b:W 2ef4:N 2f00:W 2fd6:N 2ff0:W 2ffc:N 3000:F 3001:W 303f:N 3041:W 3097:N 3099:W 3100:N 3105:W
  3130:N 3131:W 318f:N 3190:W 31e4:N 31f0:W 321f:N 3220:W 3248:A 3250:W 4dc0:N 4e00:W a48d:N a490:W a4c7:N
  a960:W a97d:N ac00:W d7a4:N e000:A f900:W fb00:N fe00:A fe10:W fe1a:N fe30:W fe53:N fe54:W fe67:N fe68:W
  fe6c:N ff01:F ff61:H ffbf:N ffc2:H ffc8:N ffca:H ffd0:N ffd2:H ffd8:N ffda:H ffdd:N ffe0:F ffe7:N ffe8:H
  ffef:N fffd:A fffe:N 16fe0:W 16fe5:N 16ff0:W 16ff2:N 17000:W 187f8:N 18800:W 18cd6:N 18d00:W 18d09:N
  1aff0:W 1aff4:N 1aff5:W 1affc:N 1affd:W 1afff:N 1b000:W 1b123:N 1b132:W 1b133:N 1b150:W 1b153:N 1b155:W
  1b156:N 1b164:W 1b168:N 1b170:W 1b2fc:N 1f004:W 1f005:N 1f0cf:W 1f0d0:N 1f100:A 1f10b:N 1f110:A 1f12e:N
  1f130:A 1f16a:N 1f170:A 1f18e:W 1f18f:A 1f191:W 1f19b:A 1f1ad:N 1f200:W 1f203:N 1f210:W 1f23c:N 1f240:W
  1f249:N 1f250:W 1f252:N 1f260:W 1f266:N 1f300:W 1f321:N 1f32d:W 1f336:N 1f337:W 1f37d:N 1f37e:W 1f394:N
  1f3a0:W 1f3cb:N 1f3cf:W 1f3d4:N 1f3e0:W 1f3f1:N 1f3f4:W 1f3f5:N 1f3f8:W 1f43f:N 1f440:W 1f441:N 1f442:W
  1f4fd:N 1f4ff:W 1f53e:N 1f54b:W 1f54f:N 1f550:W 1f568:N 1f57a:W 1f57b:N 1f595:W 1f597:N 1f5a4:W 1f5a5:N
  1f5fb:W 1f650:N 1f680:W 1f6c6:N 1f6cc:W 1f6cd:N 1f6d0:W 1f6d3:N 1f6d5:W 1f6d8:N 1f6dc:W 1f6e0:N 1f6eb:W
  1f6ed:N 1f6f4:W 1f6fd:N 1f7e0:W 1f7ec:N 1f7f0:W 1f7f1:N 1f90c:W 1f93b:N 1f93c:W 1f946:N 1f947:W 1fa00:N
  1fa70:W 1fa7d:N 1fa80:W 1fa89:N 1fa90:W 1fabe:N 1fabf:W 1fac6:N 1face:W 1fadc:N 1fae0:W 1fae9:N 1faf0:W
  1faf9:N 20000:W 2fffe:N 30000:W 3fffe:N e0100:A e01f0:N f0000:A ffffe:N 100000:A 10fffe:N`;

let widthRanges: [number, string][] | undefined;

export function getEastAsianWidth(character: string): string {
  widthRanges ??= WIDTH_RANGE_TABLE.split(/\s+/).map((entry) => {
    const [start, width] = entry.split(":");
    return [Number.parseInt(start, 16), width];
  });
  const codePoint = character.codePointAt(0) as number;
  let [low, high] = [0, widthRanges.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (widthRanges[middle][0] <= codePoint) low = middle;
    else high = middle;
  }
  return widthRanges[low][1];
}

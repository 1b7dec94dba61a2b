// Text as the API gives it: segments, of which some are matches.

export function plain(segments) {
  return segments.map((segment) => segment.text).join("");
}

// The segments before, between and after `places`, which ascend.
export function cut(segments, places) {
  const pieces = [[]];
  let start = 0;
  for (const segment of segments) {
    let rest = segment.text;
    while (places[pieces.length - 1] < start + rest.length) {
      const length = places[pieces.length - 1] - start;
      if (length) pieces.at(-1).push({ ...segment, text: rest.slice(0, length) });
      pieces.push([]);
      rest = rest.slice(length);
      start += length;
    }
    if (rest) pieces.at(-1).push({ ...segment, text: rest });
    start += rest.length;
  }
  while (pieces.length <= places.length) pieces.push([]);
  return pieces;
}

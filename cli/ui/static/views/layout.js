// Where a graph's nodes stand. The same walk always gives the same picture, and each step starts from the last.

const LINK_LENGTH = 210;
// Labels are wide and low, and so is the layout.
const WIDER = 1.3;
const UPRIGHT_WIDTH = 0.75;

/** Springs along the links and repulsion between all, from where the nodes stand. */
function settle(nodes, pairs) {
  for (let heat = 1; heat > 0.01; heat *= 0.97) {
    const move = (one, other, force) => {
      const [dx, dy] = [other.x - one.x, other.y - one.y];
      const distance = Math.hypot(dx / WIDER, dy * WIDER) || 1;
      const step = (Math.max(-20, Math.min(20, force(distance))) * heat) / distance;
      one.x += dx * step;
      one.y += dy * step;
      other.x -= dx * step;
      other.y -= dy * step;
    };
    nodes.forEach((one, index) =>
      nodes.slice(index + 1).forEach((other) => move(one, other, (distance) => -90_000 / distance ** 2)),
    );
    for (const [one, other] of pairs) move(one, other, (distance) => (distance - LINK_LENGTH) * 0.08);
  }
}

/** Each step is an id, and the ids of its neighbours. Upright, the picture is turned to fit a phone. */
export function placesOf(steps, isUpright) {
  const [places, pairs] = [new Map(), []];
  function place(id, near = { x: 0, y: 0 }) {
    // The golden angle spreads newcomers evenly around where they came from.
    const angle = places.size * 2.4;
    if (!places.has(id))
      places.set(id, { x: near.x + LINK_LENGTH * Math.cos(angle), y: near.y + 0.6 * LINK_LENGTH * Math.sin(angle) });
    return places.get(id);
  }
  for (const [id, neighbours] of steps) {
    const centre = place(id);
    pairs.push(...neighbours.map((other) => [centre, place(other, centre)]));
    settle([...places.values()], pairs);
  }
  return isUpright ? new Map([...places].map(([id, { x, y }]) => [id, { x: y * UPRIGHT_WIDTH, y: x }])) : places;
}

// Plays seeded random sequences against the panel's state machine. For each seed in the arguments' range it prints
// what the user really saved, and every letter that reached the outbox. test_state.py holds the one against the other.

import { State } from "../../extension/panel/state.js";

const STEPS = 60;
const WORDS = Array.from({ length: 12 }, (_, number) => `word ${number}`);
console.warn = () => {};

async function play(seed) {
  let bits = seed * 2654435761 + 1;
  const random = () => (bits = (Math.imul(bits, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const pick = (list) => list[Math.floor(random() * list.length)];
  const [letters, saves, steps] = [[], [], []];
  const confirms = random() < 0.5;

  // What is true, known without asking the state machine.
  let [active, outage, ads, clock] = ["a", false, 0, 0];
  let ad;
  let state;
  Date.now = () => clock;

  const host = {
    call: async () => ({ fault: "down" }),
    async post(posted) {
      if (outage) throw new Error("The outbox takes nothing until the next page.");
      letters.push(...JSON.parse(JSON.stringify(posted)));
    },
  };
  const report = (by) => state.observe({ entries: [...ad.field.keys()], by });
  const fill = (keywords) => (ad.field = new Map(keywords.map((keyword) => [keyword, "initial"])));
  const absent = () => pick(WORDS.map((word) => `${word} of ${ad.number}`).filter((word) => !ad.field.has(word)));

  function load({ late = false, field = true } = {}) {
    const handoff = state?.handoff();
    outage = false;
    const page = { place: ad.place, account: active, handoff: handoff && JSON.parse(JSON.stringify(handoff)) };
    state = new State(host, { started() {}, published() {} }, page);
    if (late) state.observe({ entries: [], by: "page" });
    if (field) report("page");
  }

  function openAnother(inPage) {
    ad = { number: ++ads, place: `/ads/${ads}`, account: active, field: new Map() };
    fill(random() < 0.5 ? [] : [absent()]);
    if (!inPage) return load();
    state.navigate(ad.place);
    report("page");
  }

  const submit = () => {
    const signal = confirms ? { selector: "p" } : undefined;
    state.submit({ ad: { keywords: [...ad.field.keys()] }, kind: "save", signal });
  };

  const actions = {
    type() {
      const keyword = absent();
      if (keyword) ad.field.set(keyword, "typed");
      report("user");
    },
    accept() {
      const { session } = state;
      const keyword = absent();
      if (!keyword) return;
      session.show({ iteration: session.iteration + 1 });
      session.expect(keyword, { iteration: session.iteration, rank: 1 });
      ad.field.set(keyword, "accepted");
      report("page");
      session.expectNothing();
    },
    remove() {
      if (ad.field.delete(pick([...ad.field.keys()]))) report("user");
    },
    reload: () => load({ late: random() < 0.5 }),
    reloadEmptied() {
      fill([]);
      ad.saved = undefined;
      load();
    },
    save() {
      const keywords = [...ad.field.keys()];
      if (!keywords.length) return;
      submit();
      const nextPage = random() < 0.5;
      if (nextPage) load({ field: random() < 0.5 });
      if (confirms) state.publish({ id: `ad-${ad.number}` });
      report("page");
      if (ad.saved === String(keywords.toSorted())) return;
      saves.push({ account: ad.account, origins: Object.fromEntries(ad.field) });
      ad.saved = String(keywords.toSorted());
      fill(keywords);
    },
    refusedSave() {
      if (!confirms) return;
      submit();
      load();
    },
    switchAccount: () => state.activate((active = pick(["a", "b", "c"]))),
    move() {
      if (ad.account === active) return;
      state.moveToActiveAccount();
      Object.assign(ad, { account: active, saved: undefined });
      fill([...ad.field.keys()]);
    },
    anotherAd: () => openAnother(random() < 0.5),
    outage: () => (outage = true),
  };
  const names = [...Object.keys(actions), "type", "type", "type", "accept", "accept", "save"];

  openAnother(false);
  for (let step = 0; step < STEPS; step++) {
    steps.push(pick(names));
    actions[steps.at(-1)]();
    clock += pick([10, 1000, 20_000]);
    await Promise.resolve();
  }
  load();
  return { seed, steps, saves, letters };
}

for (let seed = Number(process.argv[2]); seed < Number(process.argv[3]); seed++) {
  console.log(JSON.stringify(await play(seed)));
}

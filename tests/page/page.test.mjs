import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
after(() => browser.close());

const MARKUP = `</script></title><!--<img src=x onerror="window.ran=1"><script>window.ran=1</script>&amp;'`;
const FILE = `it's <img src=x onerror="ran=1">.yarn`;
// Yarn wants a backslash before these.
const spoken = MARKUP.replace(/[</>]/g, "\\$&");
const GAME = `title: Start
---
Guard: ${spoken} \u202eback\x07
-> Knock
    <<jump Hall>>
-> Climb
    Guard: Get down from there.
<<if 1 > 2>>
    Guard: Never said.
<<endif>>
// ${MARKUP}
===
title: Hall
---
${`Host: ${"Welcome. ".repeat(20)}\n`.repeat(150)}===
title: Cellar
---
Rat: Squeak.
===
`;

/**
 * Writes a game's page, and opens it. `faults` gathers errors, what the policy refused, and requests.
 * @param {string} file
 * @param {string} text
 */
async function open(file, text) {
  writeFileSync(`games/${file}`, text);
  const run = spawnSync("scriptdbg", ["explore", file, "--game", "--html", "out.html"], { cwd: "games" });
  assert.match(String(run.status), /^[01]$/, String(run.stderr));
  const page = await browser.newPage({ offline: true, permissions: ["clipboard-read", "clipboard-write"] });
  const url = pathToFileURL("games/out.html").href;
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.goto(url);
  return {
    page,
    faults,
    line: (/** @type {string} */ hasText) => page.locator(".line", { hasText }).first(),
    node: (/** @type {string} */ name) => page.locator(".node", { has: page.locator(`text:text-is("${name}")`) }),
    /** Waits until that node's script is the one in view. */
    arrived: async (/** @type {string} */ name) => {
      await page.locator(`h3:target bdi:text-is("${name}")`).waitFor();
      await page.waitForFunction(() => {
        const top = document.querySelector(":target")?.getBoundingClientRect().top ?? 0;
        return top > 50 && top < innerHeight - 30;
      });
    },
  };
}

test("a script's text stays text, and nothing is requested", async () => {
  const { page, faults, line } = await open(FILE, GAME);
  for (const summary of await page
    .locator(".line summary")
    .all()
    .then((all) => all.slice(0, 5)))
    await summary.click();
  assert.equal(await line("back").locator("summary span").textContent(), `Guard: ${spoken} \\u{202e}back\\x07`);
  assert.equal(await page.locator(".plain span", { hasText: "onerror" }).textContent(), `// ${MARKUP}`);
  assert.ok((await page.locator("h2").textContent())?.endsWith(FILE));
  assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
  assert.equal(await page.evaluate(() => "ran" in window), false);
  assert.deepEqual(faults, []);
});

test("a click shows the reason, or a command that reaches the line", async () => {
  const { page, faults, line } = await open(FILE, GAME);
  const [never, said] = [line("Never said"), line("Get down")];
  assert.equal(await never.locator("summary b").textContent(), "impossible");
  assert.equal(await never.locator(".reason").isVisible(), false);
  await never.locator("summary").click();
  assert.notEqual(await never.locator(".reason").innerText(), "");

  await said.locator("summary").press("Enter");
  await said.getByText("Copy command").click();
  await said.getByText("Copied").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(command, await said.locator("[data-route] code").textContent());
  const played = spawnSync("sh", ["-c", command], { cwd: "games", encoding: "utf8" });
  assert.match(played.stdout, /Get down from there/, played.stderr);
  assert.deepEqual(faults, []);
});

test("a node leads to its script, even one that the filter hides", async () => {
  const { page, faults, line, node, arrived } = await open("small.yarn", GAME);
  await node("Cellar").click();
  await arrived("Cellar");
  await page.getByLabel("Only problems").check();
  assert.deepEqual([await line("Never said").isVisible(), await line("Welcome").isVisible()], [true, false]);
  await node("Hall").press("Enter");
  await arrived("Hall");
  assert.deepEqual(faults, []);
});

test("a map of 500 nodes is panned, zoomed and searched", async () => {
  const scenes = Array.from({ length: 500 }, (_, index) => {
    const ways = [2 * index + 1, 2 * index + 2, index >> 2].filter((to) => to < 500);
    const options = ways.map((to) => `-> To ${to}\n    <<jump N${to}>>\n`).join("");
    return `title: N${index}\n---\nGuide: This is ${index}.\n${options}-> Rest\n===\n`;
  });
  const { page, faults, node, arrived } = await open("large.yarn", scenes.join(""));
  assert.equal(await page.locator(".node").count(), 500);
  await page.getByText("Show all").click();
  const box = async () => (await node("N250").boundingBox()) ?? assert.fail("the node is not drawn");
  const far = await box();
  await page.getByLabel("Zoom in").click();
  const near = await box();
  assert.ok(near.width > far.width);
  await page.mouse.move(200, 300);
  await page.mouse.down();
  await page.mouse.move(200, 340, { steps: 4 });
  await page.mouse.up();
  assert.equal(Math.round((await box()).y - near.y), 40);
  await page.locator("#map").press("ArrowDown");
  assert.equal(Math.round((await box()).y - near.y), -40);

  await page.getByLabel("Find a node").fill("n437");
  await page.keyboard.press("Enter");
  await arrived("N437");
  await page.locator("main").evaluate((main) => main.scrollTo(0, 0));
  await node("N437").click();
  await arrived("N437");
  await page.locator("#near").getByText("N218").click();
  await arrived("N218");
  assert.deepEqual(faults, []);
});

// Random TorqueScript programs that always end, and that print all they do.

const NUMBERS =
  "0 1 2 3 5 7 31 32 33 100 0.5 2.5 1.50 .125 007 0xFF 100000.5 999999.5 1e-5 1e15 2147483648 4294967297 1e21 true false".split(
    " ",
  );
const TEXTS = [
  ...[
    "",
    " ",
    "a",
    "B",
    "abc",
    "ABC",
    "12abc",
    " 3 4",
    "0x10",
    "-7.5",
    "+2",
    "1e3x",
    "1e",
    "5.",
    "true",
    "False",
    "inf",
  ],
  ...[
    "a b c",
    "a  b ",
    "1 2 3",
    "0 -4 .5 9",
    "a\\tb c\\nd\\t",
    "\\n",
    "é😀x ｚ",
    "É",
    "\\c2red\\co",
    "x/y.z/n.cs",
    "a\\\\n\\\\x41\\\"'",
  ],
  ...["__proto__", "constructor", "</script>"],
].map((text) => `"${text}"`);
const BINARY = "+ - * / % & | ^ << >> < <= > >= == != && || @ SPC TAB NL $= !$=".split(" ");
const ASSIGNING = "= = = += -= *= /= %= &= |= ^= <<= >>=".split(" ");
const VARIABLES = "%a %A %b %class %__proto__ %n::m $g $G $g1 $g1_2 $Pref::x".split(" ");
const NAMES = "Ann Bo Cy Red Blue".split(" ");
const CLASSES = "ScriptObject ScriptObject ScriptGroup SimGroup SimSet Item AIPlayer GuiTextCtrl Marker".split(" ");
const SCRIPT_CLASSES = "Orc Foe Elf".split(" ");
const NAMESPACES = [...NAMES, ...SCRIPT_CLASSES, "SimObject", "SimSet", "ScriptObject", "ShapeBase", "ItemData"];
const FIELDS = "hp HP hp1 x y constructor __proto__".split(" ");
const PACKAGES = "Low High HIGH Absent".split(" ");

/** The letters are arguments: t text, n any value, i a small number, o an object, p a package, m a method. */
const BUILTINS = `
  strlen:t strupr:t strlwr:t trim:t ltrim:t rtrim:t strcmp:tt stricmp:tt strstr:tt strpos:tti strpos:tt strchr:tt
  getSubStr:tii getSubStr:ti strreplace:ttt stripChars:tt detag:n expandEscape:t collapseEscape:t
  fileName:t fileBase:t fileExt:t filePath:t isFile:t
  mAbs:n mFloor:n mCeil:n mRound:n mSqrt:n mPow:ii mLog:n mSin:i mCos:i mTan:i mAsin:n mAcos:n mAtan:ni
  mDegToRad:i mRadToDeg:i mClamp:nii getMin:nn getMax:nn mFloatLength:ni getRandom: getRandom:i getRandom:ii
  vectorAdd:tt vectorSub:tt vectorScale:tn vectorDot:tt vectorCross:tt vectorLen:t vectorDist:tt vectorNormalize:t
  isObject:o nameToID:o isPackage:p isActivePackage:p getPackageList: isEventPending:i getEventTimeLeft:i getSimTime:
  ${["Word", "Field", "Record"].map((u) => `get${u}Count:t get${u}:ti get${u}s:tii get${u}s:ti first${u}:t rest${u}s:t set${u}:tit remove${u}:ti`).join(" ")}
`
  .trim()
  .split(/\s+/);
const METHODS = `
  getClassName: getId: getName: getGroup: getDataBlock: isMethod:m isMemberOfClass:c getFieldValue:f setFieldValue:fn
  getCount: getObject:i isMember:o add:o add:oo remove:o bringToFront:o pushToBack:o call:mn schedule:imn act:n poke:n
`
  .trim()
  .split(/\s+/);

export class Programs {
  /** Keeps loop counters apart. */
  #loops = 0;

  /** @param {number} seed */
  constructor(seed) {
    this.state = seed;
  }

  program() {
    const callback = (/** @type {string} */ name) =>
      `function ${this.pick([...SCRIPT_CLASSES, "ItemData"])}::${name}(%this, %b) { echo("${name} ", %this SPC %b SPC %this.getGroup()); }`;
    return [
      'function see(%a) { echo("saw ", %a, " at ", getSimTime()); return %a; }',
      ...this.many(3, () => callback("onAdd") + "\n" + callback("onRemove")),
      ...this.many(8, () => this.definition(false)),
      ...["Low", "High"].map(
        (name) => `package ${name} {\n${this.many(5, () => this.definition(true)).join("\n")}\n};`,
      ),
      "datablock ItemData(Data) { hp = 4; };",
      ...this.many(4, () => `${this.object(2)};`),
      ...this.many(
        4,
        (index) =>
          `function part${index}(%a, %b) {\n${this.many(10, () => this.statement(2)).join("\n")}\n}\npart${index}(${this.value(1)});`,
      ),
      ...this.many(40, () => this.statement(2)),
    ].join("\n");
  }

  /** @param {boolean} inPackage */
  definition(inPackage) {
    const name = this.pick(["act", "poke"]);
    const full = this.below(4) ? `${this.pick(NAMESPACES)}::${name}` : name;
    const parent = inPackage || this.below(3) === 0 ? ` SPC Parent::${name}(%this, %b)` : "";
    return `function ${full}(%this, %b) { echo("${full} ", %this SPC %b); return ${this.below(100)}${parent}; }`;
  }

  /**
   * @param {number} depth
   * @param {boolean} inLoop
   * @returns {string}
   */
  statement(depth, inLoop = false) {
    const show = () => `echo(${this.many(2, () => this.value(3)).join(', "|", ')});`;
    const block = (loops = inLoop) =>
      `{ ${this.many(1 + this.below(2), () => this.statement(depth - 1, loops)).join(" ")} }`;
    const counter = `%i${this.#loops++}`;
    const label = () =>
      `case ${this.many(1 + this.below(2), () => this.value(1)).join(" or ")}: ${this.statement(depth - 1, inLoop)}`;
    const simple = [
      ...this.many(8, () => show),
      () => `${this.assignment(2)};`,
      () => `${this.object(2)};`,
      () => `${this.method(1)};`,
      () => `${this.pick(["activatePackage", "activatePackage", "deactivatePackage"])}(${this.pick(PACKAGES)});`,
      () => `echo(schedule(${this.small()} * 10, ${this.below(2) ? 0 : this.reference()}, see, ${this.value(1)}));`,
      () => `echo(nextToken(${this.pick(TEXTS)}, "${this.pick(["b", "g"])}", " a"), "|", %b, "|", $g);`,
      () => this.pick([`cancel(${this.small()});`, 'deleteVariables("$g*");', `$instantGroup = ${this.reference()};`]),
      () =>
        `${this.reference()}.${this.pick(["delete()", "clear()", "deleteAllObjects()", `setName(${this.pick(NAMES)})`])};`,
      () => (inLoop ? `if (${this.value(1)}) ${this.pick(["break", "continue"])};` : show()),
    ];
    const compound = [
      () => `if (${this.value(2)}) ${block()} else if (${this.value(1)}) ${block()} else ${block()}`,
      () => `for (${counter} = 0; ${counter} < 3; ${counter}++) ${block(true)}`,
      () => `${counter} = 0; while (${counter}++ < 3) ${block(true)}`,
      () => `${counter} = 0; do ${block(true)} while (${counter}++ < 2);`,
      () => `foreach$ (%b in ${this.pick(TEXTS)}) ${block(true)}`,
      () =>
        `${counter} = 0; foreach (%b in ${this.reference()}) { echo(%b); if (${counter}++ > 3) break; ${this.statement(0, true)} }`,
      () =>
        `${this.pick(["switch", "switch$"])} (${this.value(1)}) { ${this.many(3, label).join(" ")} default: ${show()} }`,
    ];
    return this.pick(depth > 0 ? [...simple, ...compound] : simple)();
  }

  /**
   * @param {number} depth
   * @returns {string}
   */
  value(depth) {
    const inner = () => this.value(depth - 1);
    const builtin = () => this.call(this.pick(BUILTINS), depth);
    const chain = (/** @type {number} */ links) =>
      `(${inner()}${this.many(links, () => ` ${this.pick(BINARY)} ${inner()}`).join("")})`;
    const leaves = [() => this.pick(NUMBERS), () => this.pick(TEXTS), () => this.pick(VARIABLES), () => this.small()];
    const branches = [
      builtin,
      builtin,
      builtin,
      () => chain(1),
      () => chain(depth === 1 && this.below(10) === 0 ? 60 : 2),
      () => `(${this.pick(["!", "~", "-"])}(${inner()}))`,
      () => `(${inner()} ? ${inner()} : ${inner()})`,
      () => `see(${inner()})`,
      () => `(${this.assignment(depth - 1)})`,
      () => this.target(depth - 1),
      () => this.method(depth),
      () =>
        this.pick([
          `act(${inner()})`,
          `${this.pick(NAMESPACES)}::poke(${this.reference()})`,
          `call("see", ${inner()})`,
        ]),
      () => `(${this.reference()}${this.pick(["->", "-->"])}${this.pick(["left", "right"])})`,
    ];
    return this.pick(depth > 0 && this.below(5) ? branches : leaves)();
  }

  /** @param {number} depth */
  assignment(depth) {
    const target = this.target(depth);
    // Cutting the value short keeps text from doubling without end.
    const value = this.below(2) ? `getSubStr(${this.value(depth)}, 0, 12)` : this.pick([...NUMBERS, '"true"']);
    return this.below(5) ? `${target} ${this.pick(ASSIGNING)} ${value}` : target + this.pick(["++", "--"]);
  }

  /** @param {number} depth */
  target(depth) {
    const index = this.below(4)
      ? ""
      : `[${this.many(1 + this.below(2), () => (this.below(2) ? this.small() : this.value(depth))).join(", ")}]`;
    const owner = () => this.pick([this.reference(), `see(${this.reference()})`, '("1 2 3")']);
    return this.below(3)
      ? this.pick(index && this.below(20) ? ["$g"] : VARIABLES) + index
      : `${owner()}.${this.pick(FIELDS)}${index}`;
  }

  /**
   * @param {number} depth
   * @returns {string}
   */
  object(depth) {
    const slots = [
      () =>
        `${this.pick(FIELDS)}${this.below(4) ? "" : `[see(${this.small()})]`} = ${this.below(2) ? this.value(0) : `see(${this.value(0)})`};`,
      () => `${this.pick(["class", "class", "className", "superClass"])} = ${this.pick(SCRIPT_CLASSES)};`,
      () => `internalName = ${this.pick(["left", "right"])};`,
      () => "dataBlock = Data;",
    ];
    const head = `${this.pick(CLASSES)}(${this.pick([...NAMES, ""])}${this.below(4) ? "" : ` : ${this.pick(NAMES)}`})`;
    const children = this.many(depth > 0 ? this.below(3) : 0, () => `${this.object(depth - 1)};`);
    return `${this.below(6) ? "new" : "singleton"} ${head} { ${[...this.many(4, () => this.pick(slots)()), ...children].join(" ")} }`;
  }

  /** @param {number} depth */
  method(depth) {
    return `${this.reference()}.${this.call(this.pick(METHODS), depth)}`;
  }

  /**
   * @param {string} signature
   * @param {number} depth
   */
  call(signature, depth) {
    const [name, letters = ""] = signature.split(":");
    /** @type {Record<string, () => string>} */
    const kinds = {
      t: () => (this.below(4) ? this.pick(TEXTS) : this.value(depth - 1)),
      n: () => this.value(depth - 1),
      i: () => this.small(),
      o: () => this.reference(),
      p: () => this.pick(PACKAGES),
      m: () => this.pick(["act", "poke", "getId"]),
      c: () => this.pick(NAMESPACES),
      f: () => this.pick(FIELDS),
    };
    const given = this.below(20) ? letters : letters.slice(0, -1);
    return `${name}(${[...given].map((letter) => kinds[letter]?.()).join(", ")})`;
  }

  reference() {
    return this.pick([...NAMES, ...NAMES, `(${1027 + this.below(20)})`, '("Red/Ann")', '("1028")', "Data"]);
  }

  small() {
    return this.pick(["0", "0", "1", "1", "2", "3", "5", "1.5", "(-1)", "(-2)"]);
  }

  /**
   * @template Item
   * @param {number} count
   * @param {(index: number) => Item} make
   */
  many(count, make) {
    return Array.from({ length: count }, (_, index) => make(index));
  }

  /**
   * @template Item
   * @param {Item[]} items
   */
  pick(items) {
    return /** @type {Item} */ (items[this.below(items.length)]);
  }

  /** @param {number} bound */
  below(bound) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }
}

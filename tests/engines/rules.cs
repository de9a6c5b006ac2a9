// One line for each way in which the engines differ. The files beside this one hold what each prints.
function f() { return "f"; }
package A { function f() { return "A" @ Parent::f(); } };
package B { function f() { return "B" @ Parent::f(); } };
function Item::kind(%this) { return "item"; }
function Gem::kind(%this) { return "gem " @ Parent::kind(%this); }
function unsaid(%text) { if (%text $= "") %count = 1; else strupr(%text); }
function triple(%number) { return %number * 3; }

exec("./counted.cs");
exec("./counted.cs");
echo("exec: " @ $runs SPC $calls);
exec("./counted.cs", True);
echo("quiet exec: " @ $runs SPC $calls);

activatePackage(A);
activatePackage(B);
deactivatePackage(A);
echo("packages: " @ f());

$first = new Item(Gem) { third = 1 / 3; };
echo("first id: " @ $first);
echo("parent: " @ Gem.kind());
echo("no return: [" @ unsaid("a") @ "][" @ unsaid() @ "]");
echo("id with a tail: " @ isObject($first SPC "4 5"));
echo("missing source: " @ isObject(new ScriptObject(Copy : Nothing)));
echo("classes: " @ new SniperProjectile().isMemberOfClass(GameBase) SPC new AIConnection().isMemberOfClass(SimGroup));

$sum = 16777216 + 1;
$whole = 16777217;
echo("floats: " @ 1000 * 1000 SPC 1 / 3 SPC $sum SPC ($sum == $whole) SPC $whole SPC mFloor("1234567.5"));
echo("passed and kept: " @ triple(1 / 3) SPC Gem.third * 3);
echo("integers: " @ ((3 - 5) | 0) SPC (1 << 33) SPC -7 % 3 SPC 7 % 0 SPC (-8 >> 1) SPC 0xFFFFFFFF);
echo("division: " @ 1 / 0);

echo("text: " @ strlen("\xe9") SPC "[" @ getSubStr("abc", 1, -1) @ "]" SPC strpos("abc", ""));
$spot = "1 2 3";
$spot.z += 4;
echo("parts: " @ $spot SPC "[" @ $spot.y @ $spot.r @ "]");
echo("round: [" @ mRound(-2.5) @ "]");
setRandomSeed(1);
echo("random: " @ getRandom(10, 20) SPC getRandom(99) SPC "[" @ getRandomSeed() @ "]");
echo("globals: " @ isObject(ClientGroup) SPC "[" @ $Con::File @ "]" SPC "[" @ $TypeMasks::PlayerObjectType @ "]");
commandToClient(7, 'Chat', "\c2hi", 2);

%file = new FileObject();
%file.openForAppend("notes.txt");
%file.writeLine("written");
$pref::volume = 0.5;
$pref::Name = "A \"B\"";
export("$pref::*", "./notes.txt", True);
for (%file.openForRead("NOTES.TXT"); !%file.isEOF(); )
   echo("file: " @ %file.readLine());
fileCopy("notes.txt", "more/copy.txt");
fileDelete("notes.txt");
echo("found: " @ findFirstFile("*o??.txt") SPC "[" @ findNextFile("*o??.txt") @ "]" SPC isFile("notes.txt"));

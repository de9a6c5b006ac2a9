// Outpost: a round of capture the flag, played by schedule.
//
// There is a bug. Red takes two flags and Blue one, yet Red does not win.
// Run to the end, and ask `why $Score["Red"]` or `history $Score["Red"]`.

exec("./scripts/items.cs");
exec("./scripts/game.cs");
exec("./addons/handicap.cs");
exec("./missions/outpost.mis");

new ScriptObject(Game) { class = "FlagGame"; length = 30000; };
activatePackage(Handicap);
Game.start();

Ayla.schedule(4000, "capture", Blue->flag);
Bo.schedule(11000, "capture", Red->flag);
Ayla.schedule(19000, "capture", Blue->flag);

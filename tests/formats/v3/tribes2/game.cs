datablock ItemData(Gem) { worth = 5; };
function Item::collect(%this) { return %this.getDataBlock().worth; }
function Gem::collect(%this) { return Parent::collect(%this) * 1000 * 1000; }

new Item(Gem) { dataBlock = Gem; };
$total = Gem.collect() + roll();
echo($total SPC (3 - 5 | 0) SPC getFileCount("*.cs") SPC isObject(ClientGroup));
commandToClient(7, 'Greet', username());

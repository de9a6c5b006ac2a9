using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Yarn;
#if !YARN_SPINNER_2
using Yarn.Saliency;
#endif

namespace ScriptDbg.Tests
{
    /// <summary>What a session does besides playing.</summary>
    [Flags]
    internal enum Habits
    {
        None = 0,

        /// <summary>Loads a save before the first conversation, and now and then later.</summary>
        Saves = 1,

        /// <summary>Cuts conversations off, by stopping them or by starting another.</summary>
        Stops = 2,

        /// <summary>Has functions and handlers that throw, and visits the cellar, where the runtime does.</summary>
        Throws = 4,

        /// <summary>Picks unavailable options, and in release 3 sometimes none.</summary>
        Cheats = 8,

        /// <summary>Keeps the runtime's own dice, so that a seed no longer fixes the session.</summary>
        Gambles = 16,

        /// <summary>Runs in a culture that writes 0,5.</summary>
        German = 32,

        /// <summary>Ends the recording at the third menu, before the choice.</summary>
        Detaches = 64,
    }

    /// <summary>Plays the inn's stories by seed, and prints what it saw in the format of `scriptdbg play`.</summary>
    internal sealed class Game
    {
        private static readonly string[] Nicknames = { "\"Boots\"", "Tab\tBell\a", "Zoë 🐐", "A\\Z" };
        private static readonly string[] Starts = { "Door", "Door", "Guest", "Table", "Road", "Cellar" };

        private readonly MemoryVariableStore storage = new MemoryVariableStore();
        private readonly Dialogue dialogue;
        private readonly Habits habits;
        private readonly TextWriter transcript;
        private Story story;
        private IDisposable recording;
        private OptionSet.Option[] menu;
        private uint random;
        private int menus;

        public Game(Story story, uint seed, Habits habits, TextWriter transcript)
        {
            this.habits = habits;
            this.transcript = transcript;
            random = seed;
            CultureInfo.CurrentCulture = new CultureInfo(Has(Habits.German) ? "de-DE" : "");
            dialogue = new Dialogue(storage)
            {
                LineHandler = OnLine,
                OptionsHandler = OnOptions,
                CommandHandler = OnCommand,
                NodeStartHandler = _ => { },
                NodeCompleteHandler = _ => storage.SetValue("$clock", Number("$clock") + Below(2)),
                DialogueCompleteHandler = () => menu = null,
                PrepareForLinesHandler = _ => { },
                LogDebugMessage = _ => { },
                LogErrorMessage = Console.Error.WriteLine,
            };
            Load(story);
            dialogue.Library.RegisterFunction("knock", () => Below(4));
            dialogue.Library.RegisterFunction<int, bool>("pay", Pay);
            if (!Has(Habits.Gambles))
            {
                Replace("dice", new Func<int, int>(sides => Below(sides) + 1));
                Replace("random_range", new Func<int, int, float>((low, high) => low + Below(high - low + 1)));
            }
        }

        public void Record(string target) => recording = Recorder.Attach(dialogue, story.Program, TextOf, target);

        public void StopRecording() => recording?.Dispose();

        /// <summary>The set-up that a game may leave until after it has attached the recorder.</summary>
        public void Open()
        {
            dialogue.Library.RegisterFunction("nickname", () => Nicknames[Below(Nicknames.Length)]);
#if !YARN_SPINNER_2
            dialogue.Library.RegisterFunction<string, float[], float>("total", (_, terms) => terms.Sum());
            dialogue.ContentSaliencyStrategy = new Whim(this);
#endif
            if (Has(Habits.Saves))
            {
                LoadSave();
            }
        }

        public void Load(Story next)
        {
            story = next;
            dialogue.SetProgram(story.Program);
        }

        public void Play(int conversations)
        {
            var starts = Starts.Where(dialogue.NodeExists).Where(node => node != "Cellar" || Has(Habits.Throws))
                .ToList();
            for (int i = 0; i < conversations; i++)
            {
                if (Sometimes(Habits.Saves))
                {
                    LoadSave();
                }
                try
                {
                    Converse(starts[Below(starts.Count)]);
                }
                catch (Exception e) when (Has(Habits.Throws))
                {
                    Console.Error.WriteLine($"{e.GetType().Name}: {e.Message}");
                    dialogue.Stop();
                }
            }
            dialogue.Stop();
        }

        private void Converse(string node)
        {
            dialogue.SetNode(node);
            dialogue.Continue();
            while (dialogue.IsActive)
            {
                if (Sometimes(Habits.Stops))
                {
                    // The runtime takes a new node at a line, but not at a menu.
                    if (menu != null || Below(2) == 0)
                    {
                        dialogue.Stop();
                    }
                    menu = null;
                    return;
                }
                if (menu != null)
                {
                    LookAround();
                    Choose();
                }
                dialogue.Continue();
            }
        }

        private void OnLine(Line line)
        {
            transcript.WriteLine(Expand(line));
            LookAround();
        }

        private void OnOptions(OptionSet set)
        {
            menu = set.Options;
            for (int i = 0; i < menu.Length; i++)
            {
                string note = menu[i].IsAvailable ? "" : " (unavailable)";
                transcript.WriteLine($"[{i + 1}] {Expand(menu[i].Line)}{note}");
            }
            if (Below(2) == 0)
            {
                Choose();
            }
        }

        private void Choose()
        {
            var allowed = menu.Where(option => option.IsAvailable || Has(Habits.Cheats)).ToList();
            menu = null;
            if (++menus == 3 && Has(Habits.Detaches))
            {
                StopRecording();
            }
#if !YARN_SPINNER_2
            if (allowed.Count == 0 || Sometimes(Habits.Cheats))
            {
                dialogue.SetSelectedOption(Dialogue.NoOptionSelected);
                return;
            }
#endif
            int id = allowed[Below(allowed.Count)].ID;
            transcript.WriteLine($"> {id + 1}");
            dialogue.SetSelectedOption(id);
        }

        private void OnCommand(Command command)
        {
            transcript.WriteLine($"<<{command.Text}>>");
            if (Sometimes(Habits.Throws))
            {
                throw new InvalidOperationException("The stagehand is asleep.");
            }
            if (command.Text == "rain")
            {
                storage.SetValue("$wet", Below(3) > 0);
            }
            if (Below(2) == 0)
            {
                dialogue.Continue();
            }
        }

        private bool Pay(int price)
        {
            LookAround();
            if (Sometimes(Habits.Throws))
            {
                throw new InvalidOperationException("The purse is stuck.");
            }
            bool can = Number("$coins") >= price;
            storage.SetValue("$coins", Number("$coins") - (can ? price : 0));
            return can;
        }

        /// <summary>What a game's interface does for itself. None of it belongs in a trace.</summary>
        private void LookAround()
        {
            if (Has(Habits.Throws))
            {
                try
                {
                    dialogue.Library.GetFunction("unheard_of");
                }
                catch (InvalidOperationException)
                {
                    // The game's own business.
                }
            }
#if !YARN_SPINNER_2
            if (dialogue.NodeExists("Guest") && Below(4) == 0)
            {
                dialogue.HasSalientContent("Guest");
                dialogue.TryGetSmartVariable("$welcome", out bool _);
                ((Whim)dialogue.ContentSaliencyStrategy).Mood++;
            }
#endif
        }

        private void LoadSave()
        {
            storage.Clear();
            storage.SetValue("$coins", 7.5f);
            storage.SetValue("$Yarn.Internal.Visiting.Door", 4f);
            storage.SetValue("$Yarn.Internal.Visiting.Table", 1f);
            storage.SetValue("$Yarn.Internal.Once.line:tip", true);
            storage.SetValue("$Yarn.Internal.Content.ViewCount.Guest.cat", 2f);
        }

        private void Replace(string name, Delegate function)
        {
            dialogue.Library.DeregisterFunction(name);
            dialogue.Library.RegisterFunction(name, function);
        }

        private string TextOf(string id) => story.Lines[id];

        private string Expand(Line line) =>
            string.Format(CultureInfo.InvariantCulture, TextOf(line.ID), line.Substitutions.ToArray<object>());

        private float Number(string name) => storage.TryGetValue(name, out float value) ? value : 0;

        private bool Has(Habits habit) => (habits & habit) != 0;

        private bool Sometimes(Habits habit) => Has(habit) && Below(5) == 0;

        // Not System.Random, whose numbers for a seed may differ between runtimes.
        private int Below(int limit)
        {
            random = (random * 1664525) + 1013904223;
            return (int)((random >> 16) % limit);
        }

#if !YARN_SPINNER_2
        /// <summary>Picks any candidate that passes, best or not, and counts views as the built-in ones do.</summary>
        private sealed class Whim : IContentSaliencyStrategy
        {
            private readonly Game game;

            public Whim(Game game) => this.game = game;

            public int Mood { get; set; }

            public ContentSaliencyOption QueryBestContent(IEnumerable<ContentSaliencyOption> content)
            {
                var passing = content.Where(option => option.FailingConditionValueCount == 0).ToList();
                return passing.Count == 0 ? null : passing[(Mood + game.Below(passing.Count)) % passing.Count];
            }

            public void ContentWasSelected(ContentSaliencyOption content) =>
                game.storage.SetValue(content.ViewCountKey, game.Number(content.ViewCountKey) + 1);
        }
#endif
    }

    /// <summary>A compiled program, and the texts from the table beside it.</summary>
    internal sealed class Story
    {
        public Story(string path)
        {
            Program = Program.Parser.ParseFrom(File.ReadAllBytes(path));

            // The stories' texts hold commas, but no quotes or line breaks.
            foreach (string row in File.ReadLines(Path.ChangeExtension(path, null) + "-Lines.csv").Skip(1))
            {
                string[] cells = row.Split(',');
                Lines[cells[0]] = cells[1][0] == '"' ? row.Split('"')[1] : cells[1];
            }
        }

        public Program Program { get; }

        public Dictionary<string, string> Lines { get; } = new Dictionary<string, string>();
    }
}

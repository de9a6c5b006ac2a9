using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Yarn;

namespace ScriptDbg.Tests
{
    /// <summary>The game's command line.</summary>
    internal static class Launcher
    {
        private const int BenchRounds = 15;
        private const int BenchConversations = 10000;

        private static int Main(string[] args)
        {
            if (args.Length >= 6 && args[0] == "play")
            {
                var habits = (Habits)Enum.Parse(typeof(Habits), args[3], ignoreCase: true);
                var stories = args.Skip(5).Select(path => new Story(path)).ToArray();
                Play(Parse(args[1]), Parse(args[2]), habits, args[4], stories);
                return 0;
            }
            if (args.Length == 3 && args[0] == "bench")
            {
                Bench(Parse(args[1]), new Story(args[2]));
                return 0;
            }
            Console.Error.WriteLine("usage: game play SEED CONVERSATIONS HABITS TARGET STORY.yarnc...");
            Console.Error.WriteLine("       game bench EXTRA_VARIABLES STORY.yarnc");
            return 2;
        }

        private static int Parse(string number) => int.Parse(number, CultureInfo.InvariantCulture);

        /// <summary>Leaves the recording open, as the end of the process has to be enough.</summary>
        private static void Play(int seed, int conversations, Habits habits, string target, Story[] stories)
        {
            using var transcript = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false));
            transcript.NewLine = "\n";
            var game = new Game(stories[0], (uint)seed, habits, transcript);
            if (target != "-")
            {
                game.Record(target);
            }
            game.Open();
            foreach (Story story in stories)
            {
                game.Load(story);
                game.Play(conversations);
            }
        }

        private static void Bench(int extraVariables, Story story)
        {
            for (int i = 0; i < extraVariables; i++)
            {
                story.Program.InitialValues[$"$extra{i}"] = new Operand { FloatValue = i };
            }
            string path = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
            double without = double.MaxValue;
            double with = double.MaxValue;
            int events = 0;
            for (int round = 0; round < BenchRounds; round++)
            {
                without = Math.Min(without, Microseconds(story, null));
                with = Math.Min(with, Microseconds(story, path));
                events = File.ReadLines(path).Count();
                File.Delete(path);
            }
            Console.WriteLine($"{events} events: {without / 1000:F0} ms without, {with / 1000:F0} ms with");
            Console.WriteLine($"{(with - without) / events:F2} µs an event");
        }

        private static double Microseconds(Story story, string target)
        {
            var game = new Game(story, 1, Habits.None, TextWriter.Null);
            if (target != null)
            {
                game.Record(target);
            }
            game.Open();
            var clock = Stopwatch.StartNew();
            game.Play(BenchConversations);
            clock.Stop();
            game.StopRecording();
            return clock.Elapsed.TotalMilliseconds * 1000;
        }
    }
}

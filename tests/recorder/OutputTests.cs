using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using Yarn;
using Output = ScriptDbg.Recorder.Output;

namespace ScriptDbg.Tests
{
    /// <summary>What can be tested without Yarn Spinner. A test of not blocking fails by hanging.</summary>
    internal static class OutputTests
    {
        private const int Megabyte = 1 << 20;

        private static int Main(string[] args)
        {
            Directory.SetCurrentDirectory(args[0]);
            Action[] tests =
            {
                AFileGetsItsFolderAndCanBeReadWhileOpen,
                EarlierTracesAreKept,
                AFullDiskIsReported,
                AFolderThatCannotBeMadeIsReported,
                AFifoNeedsNoReader,
                EachListenerGetsTheWholeTrace,
                AListenerNeedNotRead,
                MemoryIsBoundedAndLeavesWholeLines,
                ABadPortIsRefused,
                AnUnknownRuntimeIsLeftAlone,
                NullArgumentsAreReported,
            };
            foreach (Action test in tests)
            {
                Console.WriteLine(test.Method.Name);
                test();
            }
            return 0;
        }

        private static void AFileGetsItsFolderAndCanBeReadWhileOpen()
        {
            const string Path = "new/folder/a.trace";
            using var output = new Output(Path);
            output.Append(Line("one"));
            SpinWait.SpinUntil(() => HasLength(Path, 4));
            using var reader = new StreamReader(File.Open(Path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite));
            Equal("one\n", reader.ReadToEnd());
        }

        private static void EarlierTracesAreKept()
        {
            foreach (string run in new[] { "first", "second", "the third" })
            {
                var output = new Output("runs/bug.trace");
                output.Append(Line(run));
                SpinWait.SpinUntil(() => HasLength("runs/bug.trace", run.Length + 1));
                output.Dispose();
                File.SetLastWriteTime("runs/bug.trace", new DateTime(2020, 1, 2, 3, 4, 5));
            }
            Equal("first\n", File.ReadAllText("runs/bug-20200102-030405.trace"));
            Equal("second\n", File.ReadAllText("runs/bug-20200102-030405-2.trace"));
            Equal("the third\n", File.ReadAllText("runs/bug.trace"));
        }

        private static void AFullDiskIsReported() => Equal(true, FailureOf("/dev/full").Contains("space"));

        private static void AFolderThatCannotBeMadeIsReported()
        {
            File.WriteAllText("taken", "kept");
            Equal(true, FailureOf("taken/a.trace").Contains("taken"));
            Equal("kept", File.ReadAllText("taken"));
        }

        private static void AFifoNeedsNoReader()
        {
            Process.Start("mkfifo", "fifo").WaitForExit();
            var output = new Output("fifo");
            output.Append(Line("one"));
            output.Append(new byte[Megabyte]);
            output.Dispose();
            using var reader = new StreamReader(File.Open("fifo", FileMode.Open, FileAccess.Read, FileShare.ReadWrite));
            Equal("one", reader.ReadLine());
        }

        private static void EachListenerGetsTheWholeTrace()
        {
            using Socket listener = Bind(out string target);
            using var output = new Output(target);
            output.Append(Line("header"));
            Thread.Sleep(50);
            listener.Listen(1);
            using (StreamReader first = Accept(listener))
            {
                Equal("header", first.ReadLine());
                output.Append(Line("live"));
                Equal("live", first.ReadLine());
            }

            // The game is idle now, so no failed write tells the recorder that the debugger has gone.
            using StreamReader second = Accept(listener);
            Equal("header", second.ReadLine());
            Equal("live", second.ReadLine());
        }

        private static void AListenerNeedNotRead()
        {
            using Socket listener = Bind(out string target);
            listener.Listen(1);
            var output = new Output(target);
            for (int i = 0; i < 32; i++)
            {
                output.Append(new byte[Megabyte]);
            }
            output.Dispose();
            Equal(null, output.Failure);
        }

        private static void MemoryIsBoundedAndLeavesWholeLines()
        {
            using Socket listener = Bind(out string target);
            using var output = new Output(target);
            string text = new string('x', (3 * Megabyte) - 1);
            for (int i = 0; i < 30; i++)
            {
                output.Append(Line(text));
            }
            output.Append(Line("This would fit, but after a gap."));
            Equal(true, output.Failure.Contains("64 MiB"));
            listener.Listen(1);
            using StreamReader reader = Accept(listener);
            for (int i = 0; i < Output.Limit / (3 * Megabyte); i++)
            {
                Equal(true, reader.ReadLine() == text);
            }
            output.Dispose();
            Equal("", reader.ReadToEnd());
        }

        private static void ABadPortIsRefused()
        {
            foreach (string port in new[] { "", "0", "65536", "-1", "http" })
            {
                string message = null;
                try
                {
                    new Output("localhost:" + port).Dispose();
                }
                catch (ArgumentException e)
                {
                    message = e.Message;
                }
                Equal($"\"{port}\" is not a port.", message);
            }
        }

        private static void AnUnknownRuntimeIsLeftAlone()
        {
            var messages = new List<string>();
            LineHandler handler = _ => { };
            var dialogue = new Dialogue(null) { LineHandler = handler, LogErrorMessage = messages.Add };
            Recorder.Attach(dialogue, new Program(), id => id, "unknown.trace").Dispose();
            Equal("scriptdbg is not recording: This Yarn Spinner is unknown: Dialogue has no vm.", messages.Single());
            Equal(handler, dialogue.LineHandler);
            Equal(false, File.Exists("unknown.trace"));
        }

        private static void NullArgumentsAreReported()
        {
            int reports = 0;
            var dialogue = new Dialogue(null)
            {
                LogErrorMessage = message =>
                {
                    reports += message.Contains("Attach needs") ? 1 : 0;
                    throw new InvalidOperationException("Some games throw for every error.");
                },
            };
            Recorder.Attach(null, null, null, null).Dispose();
            Recorder.Attach(dialogue, null, null, "null.trace").Dispose();
            Recorder.Attach(dialogue, null, id => id, null).Dispose();
            Equal(2, reports);
        }

        private static byte[] Line(string text) => Encoding.UTF8.GetBytes(text + "\n");

        private static bool HasLength(string path, int length) =>
            new FileInfo(path) is { Exists: true } file && file.Length == length;

        private static string FailureOf(string target)
        {
            using var output = new Output(target);
            output.Append(Line("one"));
            SpinWait.SpinUntil(() => output.Failure != null);
            output.Append(Line("two"));
            return output.Failure;
        }

        /// <summary>Holds a free port, which refuses connections until the socket listens.</summary>
        private static Socket Bind(out string target)
        {
            var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            target = socket.LocalEndPoint.ToString();
            return socket;
        }

        private static StreamReader Accept(Socket listener) =>
            new StreamReader(new NetworkStream(listener.Accept(), ownsSocket: true));

        private static void Equal<T>(T expected, T actual)
        {
            if (!EqualityComparer<T>.Default.Equals(expected, actual))
            {
                throw new InvalidOperationException($"Expected {expected}, found {actual}.");
            }
        }
    }
}

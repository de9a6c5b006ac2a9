// ScriptDbgRecorder.cs, written by `scriptdbg recorder`.
//
// Records what a game's Yarn Spinner dialogue does, for `scriptdbg run FILE` or `scriptdbg attach`.
// Once the dialogue has its handlers:
//
//     IDisposable recording = ScriptDbg.Recorder.Attach(dialogue, program, id => textOfLine(id), "bug.trace");
//
// For Yarn Spinner 2, define YARN_SPINNER_2 in the project, or remove the slashes from the next line.
// #define YARN_SPINNER_2

#nullable disable

namespace ScriptDbg
{
    // Inside the namespace, so that a game's own global Dialogue, Line or Program does not hide Yarn's.
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Diagnostics;
    using System.Globalization;
    using System.IO;
    using System.Linq;
    using System.Net;
    using System.Net.Sockets;
    using System.Reflection;
    using System.Runtime.ExceptionServices;
    using System.Text;
    using System.Threading;
    using Yarn;
#if YARN_SPINNER_2
    using OpCode = Yarn.Instruction.Types.OpCode;
#else
    using Yarn.Saliency;
    using static Yarn.Instruction.Types;
#endif

    /// <summary>Writes a trace of a dialogue, which scriptdbg can replay.</summary>
    public static class Recorder
    {
        /// <summary>
        /// Records from the next conversation until the result is disposed, or the dialogue is attached again.
        /// Never throws: if it cannot record, it says why through the dialogue's LogErrorMessage.
        /// </summary>
        /// <param name="dialogue">The dialogue, with its handlers in place.</param>
        /// <param name="program">The program, in case the dialogue has none yet.</param>
        /// <param name="textOfLine">The text for a line id, with its placeholders and markup, or null.</param>
        /// <param name="target">A file's path, or "127.0.0.1:PORT" for `scriptdbg attach`.</param>
        /// <param name="locale">The language of the texts.</param>
        /// <returns>The recording.</returns>
        public static IDisposable Attach(
            Dialogue dialogue, Program program, Func<string, string> textOfLine, string target, string locale = null)
        {
            var recording = new Recording(dialogue, textOfLine);
            try
            {
                recording.Begin(program, target, locale);
            }
            catch (Exception e)
            {
                recording.End(e.Message);
            }
            return recording;
        }

        /// <summary>Whose code is running, which decides whether a call or an exception is the script's.</summary>
        private enum Actor
        {
            Script,

            /// <summary>The game's storage or the runtime, working out a value that the script asked for.</summary>
            Evaluator,

            Game,
        }

        /// <summary>The hooks in one dialogue, and the events that follow from them.</summary>
        private sealed partial class Recording : IDisposable
        {
            private readonly Dialogue dialogue;
            private readonly Func<string, string> textOfLine;
            private readonly Stack<Action> undo = new Stack<Action>();
            private Machine machine;
            private Output output;
            private Events events;
            private Script script;
            private Actor actor;
            private bool ended;
            private bool inConversation;
            private bool nodeCompleted;
            private bool paused;

            public Recording(Dialogue dialogue, Func<string, string> textOfLine)
            {
                this.dialogue = dialogue;
                this.textOfLine = textOfLine;
            }

            /// <summary>The events while there is a conversation to record, and otherwise null.</summary>
            private Events Live => inConversation ? events : null;

            private bool ScriptIsRunning => actor != Actor.Game && machine.IsRunning;

            public void Begin(Program program, string target, string locale)
            {
                if (dialogue == null || textOfLine == null || string.IsNullOrEmpty(target))
                {
                    throw new ArgumentException("Attach needs a dialogue, textOfLine and a target.");
                }
                machine = new Machine(dialogue);
                (machine.Storage as StorageSpy)?.Recording.Dispose();
#if YARN_SPINNER_2
                locale ??= dialogue.LanguageCode;
#endif
                output = new Output(target);
                events = new Events(output, string.IsNullOrEmpty(locale) ? "en" : locale);
                Load(machine.Program ?? program);
                HookHandlers();
                HookStorage();
                undo.Push(UnwrapFunctions);
                AppDomain.CurrentDomain.FirstChanceException += OnFirstChance;
                undo.Push(() => AppDomain.CurrentDomain.FirstChanceException -= OnFirstChance);
            }

            public void Dispose() => End(null);

            public void End(string failure)
            {
                if (ended)
                {
                    return;
                }
                ended = true;
                inConversation = false;
                while (undo.Count > 0)
                {
                    Quietly(undo.Pop());
                }
                Quietly(() => script?.Disarm());
                output?.Dispose();
                failure ??= output?.Failure;
                if (failure != null)
                {
                    Quietly(() => dialogue?.LogErrorMessage?.Invoke("scriptdbg is not recording: " + failure));
                }
            }

            private static void Quietly(Action action)
            {
                try
                {
                    action();
                }
                catch (Exception)
                {
                    // Nothing of the recorder's may reach the game.
                }
            }

            private void HookHandlers()
            {
                var d = dialogue;
                Hook(() => d.NodeStartHandler, h => d.NodeStartHandler = h, game => node =>
                {
                    OnNodeStart(node);
                    Run(Actor.Game, () => game?.Invoke(node));
                });
                Hook(() => d.LineHandler, h => d.LineHandler = h, game => line =>
                {
                    Resume();
                    Live?.Line(line);
                    Pause(() => game?.Invoke(line));
                });
                Hook(() => d.CommandHandler, h => d.CommandHandler = h, game => command =>
                {
                    Resume();
                    Live?.Command(command.Text);
                    Pause(() => game?.Invoke(command));
                    WrapFunctions();
                });
                Hook(() => d.NodeCompleteHandler, h => d.NodeCompleteHandler = h, game => node =>
                {
                    nodeCompleted = false;
                    Run(Actor.Game, () => game?.Invoke(node));
                    nodeCompleted = true;
                });
                Hook(() => d.DialogueCompleteHandler, h => d.DialogueCompleteHandler = h, game => () =>
                {
                    // Stop() forgets the node, which also tells a failed jump from the script's own end.
                    Live?.End(stopped: !nodeCompleted || machine.Node is null);
                    inConversation = false;
                    Run(Actor.Game, () => game?.Invoke());
                });

                // The runtime behaves differently when these handlers are null, so a null one is not wrapped.
                Hook(() => d.OptionsHandler, h => d.OptionsHandler = h, game => game == null ? game : set =>
                {
                    Resume();
                    Live?.Options(set.Options);
                    Pause(() => game(set));
                });
                Hook(() => d.PrepareForLinesHandler, h => d.PrepareForLinesHandler = h, game =>
                    game == null ? game : ids => Run(Actor.Game, () => game(ids)));
                Hook(() => d.LogDebugMessage, h => d.LogDebugMessage = h, game =>
                    game == null ? game : message => Run(Actor.Game, () => game(message)));
            }

            private void Hook<T>(Func<T> get, Action<T> set, Func<T, T> wrap)
                where T : Delegate
            {
                T original = get();
                T wrapper = wrap(original);
                set(wrapper);
                undo.Push(() => set(ReferenceEquals(get(), wrapper) ? original : get()));
            }

            /// <summary>Calls a handler after which the game runs its own code, and may write variables.</summary>
            private void Pause(Action handler)
            {
                Run(Actor.Game, handler);
                paused = true;
            }

            /// <summary>Runs first in every hook, so that the game's writes in a pause are traced in order.</summary>
            private void Resume(int allowance = 0)
            {
                if (paused && inConversation)
                {
                    paused = false;
                    Sweep(allowance);
                }
            }

            private void Run(Actor who, Action action)
            {
                Resume();
                Actor previous = actor;
                actor = who;
                try
                {
                    action();
                }
                catch (Exception e) when (Fail(e))
                {
                    // Never entered: a filter sees the exception and leaves its stack alone.
                }
                finally
                {
                    actor = previous;
                }
            }

            private bool Fail(Exception exception)
            {
                Events live = Live;
                inConversation = false;
                live?.Error(exception.GetType().Name + ": " + exception.Message);
                return false;
            }

            /// <summary>Sees the runtime's own exceptions, which pass through no hook. Mono never calls it.</summary>
            private void OnFirstChance(object sender, FirstChanceExceptionEventArgs args)
            {
                if (!inConversation || actor != Actor.Script || events.Thread != Environment.CurrentManagedThreadId)
                {
                    return;
                }
                // The runtime stops before it throws for a missing node, and turns a missing key into a better error.
                Exception e = args.Exception;
                bool missingNode = e is DialogueException && dialogue.CurrentNode == null;
                if (missingNode || (machine.IsRunning && e is not KeyNotFoundException))
                {
                    Quietly(() => Fail(e));
                }
            }

            private void OnNodeStart(string node)
            {
                nodeCompleted = false;
                try
                {
                    if (!ScriptIsRunning && !ended)
                    {
                        Start(node);
                    }
                    if (inConversation)
                    {
                        machine.Node = script.Instrumented(machine.Node);
                    }
                }
                catch (Exception e)
                {
                    End(e.Message);
                }
            }

            private void Start(string node)
            {
                inConversation = false;
                if (output.Failure != null)
                {
                    End(null);
                    return;
                }
                Load(machine.Program);
                Sweep(FewVariables);
                paused = false;
                events.Start(node);
                inConversation = true;
                WrapFunctions();
                if (!machine.IsRunning)
                {
                    // If this is inside a handler, the game can run the new conversation without leaving it.
                    actor = Actor.Script;
                }
            }

            private void Load(Program program)
            {
                if (program is null || ReferenceEquals(program, script?.Program))
                {
                    return;
                }
                Script previous = script;
                script = new Script(program);
                if (previous == null || !previous.Bytes.SequenceEqual(script.Bytes))
                {
                    events.Program(script.Bytes, script.LineIds, TextOf);
                    sinceSweep.Reset();
                }
                FindFunctions();
            }

            private string TextOf(string id)
            {
                string text = null;
                Quietly(() => text = textOfLine(id));
                return text;
            }
        }

        // Variables: the script's writes, and the game's, which show as values that the trace does not predict.
        private sealed partial class Recording
        {
            private const int SweepMilliseconds = 100;

            /// <summary>A program with up to this many has them all checked at each start and choice.</summary>
            private const int FewVariables = 16;

            private readonly Dictionary<string, object> traced = new Dictionary<string, object>();
            private readonly Stopwatch sinceSweep = new Stopwatch();
            private long eventsAtSweep;
            private StorageSpy spy;

            private void HookStorage()
            {
#if YARN_SPINNER_2
                // This release's machine finds the storage through its dialogue, so it gets a dialogue of its own.
                spy = new StorageSpy(this, () => dialogue.VariableStorage);
                undo.Push(() => machine.Dialogue = dialogue);
                machine.Dialogue = Machine.Shadow(dialogue, spy);
#else
                IVariableStorage storage = machine.Storage;
                spy = new StorageSpy(this, () => storage);
                undo.Push(() => machine.Storage = storage);
                machine.Storage = spy;
#endif
            }

            /// <summary>
            /// Checks the variables that the script may not read, which the debugger shows and an edited script may.
            /// Replay does not need this, so it is skipped when events come too fast to pay for it.
            /// </summary>
            private void Sweep(int allowance)
            {
                bool paid = events.Count - eventsAtSweep + allowance >= script.InitialValues.Count;
                if (paid || !sinceSweep.IsRunning || sinceSweep.ElapsedMilliseconds >= SweepMilliseconds)
                {
                    foreach (string name in script.InitialValues.Keys)
                    {
                        Check(name);
                    }
                    eventsAtSweep = events.Count;
                    sinceSweep.Restart();
                }
            }

            private void Check(string name)
            {
                if (TryPeek(name, out object value))
                {
                    Observe(name, value);
                }
            }

            /// <summary>Reads without the script's knowledge. The value is null if the storage has none.</summary>
            private bool TryPeek(string name, out object value)
            {
                Actor previous = actor;
                actor = Actor.Game;
                try
                {
                    value = spy.Storage.TryGetValue(name, out IConvertible stored) ? stored : null;
                    return true;
                }
                catch (Exception)
                {
                    value = null;
                    return false;
                }
                finally
                {
                    actor = previous;
                }
            }

            private void Observe(string name, object stored)
            {
                object value = Normalize(stored) ?? script.DefaultOf(name);
                object expected = traced.TryGetValue(name, out object last) ? last : script.DefaultOf(name);
                if (value != null && !value.Equals(expected))
                {
                    traced[name] = value;
                    events.Set(name, value);
                }
            }

            private static object Normalize(object value) => value switch
            {
                float or string or bool => value,
                double or decimal or int or uint or long or ulong or short or ushort or byte or sbyte =>
                    Convert.ToSingle(value, CultureInfo.InvariantCulture),
                _ => null,
            };

            private bool Read<T>(string name, out T result)
            {
                if (name.StartsWith(Script.Marker, StringComparison.Ordinal))
                {
                    OnMarker(name);
                    result = (T)(object)true;
                    return true;
                }
                T value = default;
                bool found = false;
                void read() => found = spy.Storage.TryGetValue(name, out value);
#if !YARN_SPINNER_2
                if (inConversation && script.IsSmart(name))
                {
                    Evaluate(name, read);
                    result = value;
                    return found;
                }
#endif
                Run(Actor.Game, read);
                if (inConversation)
                {
                    Observe(name, found ? (object)value : null);
                }
                result = value;
                return found;
            }

            private void Write(string name, object value, Action store)
            {
                Resume();
                if (inConversation)
                {
                    traced[name] = value;
                    events.Write(name, value);
                }
                Run(Actor.Game, store);
            }

            private void OnMarker(string marker)
            {
#if !YARN_SPINNER_2
                if (marker == Script.PickMarker)
                {
                    new StrategySpy(this, isQuery: false).Install();
                    return;
                }
#endif
                Resume(FewVariables);
                Live?.Choice(marker.Remove(0, Script.Marker.Length));
            }

            /// <summary>Stands between the machine and the game's storage. Game code never sees it.</summary>
            private sealed partial class StorageSpy : IVariableStorage
            {
                private readonly Func<IVariableStorage> storage;

                public StorageSpy(Recording recording, Func<IVariableStorage> storage)
                {
                    Recording = recording;
                    this.storage = storage;
                }

                public Recording Recording { get; }

                public IVariableStorage Storage => storage();

                public bool TryGetValue<T>(string name, out T result) => Recording.Read(name, out result);

                public void SetValue(string name, string value) =>
                    Recording.Write(name, value, () => Storage.SetValue(name, value));

                public void SetValue(string name, float value) =>
                    Recording.Write(name, value, () => Storage.SetValue(name, value));

                public void SetValue(string name, bool value) =>
                    Recording.Write(name, value, () => Storage.SetValue(name, value));

                public void Clear() => Storage.Clear();
            }
        }

        // Functions: the answers that replay cannot work out by itself.
        private sealed partial class Recording
        {
            private readonly List<Function> functions = new List<Function>();

            private static bool IsBuiltIn(Delegate function) =>
                function?.Method.Module.Assembly == typeof(Dialogue).Assembly;

            private Delegate Registered(string name) =>
                dialogue.Library.FunctionExists(name) ? dialogue.Library.GetFunction(name) : null;

            private void Register(string name, Delegate function)
            {
                dialogue.Library.DeregisterFunction(name);
                dialogue.Library.RegisterFunction(name, function);
            }

            private void FindFunctions()
            {
                UnwrapFunctions();
                // Operators have a dot in their names. There are many, and they are not watched for replacement.
                functions.AddRange(script.FunctionNames
                    .Where(name => !(name.Split('.').Length > 1 && IsBuiltIn(Registered(name))))
                    .Select(name => new Function { Name = name }));
            }

            private void WrapFunctions()
            {
                for (int i = 0; inConversation && i < functions.Count; i++)
                {
                    Function function = functions[i];
                    Delegate current = Registered(function.Name);
                    if (current != null && !ReferenceEquals(current, function.Wrapper))
                    {
                        function.Original = current;
                        function.Wrapper = Wrap(function.Name, current);
                        Register(function.Name, function.Wrapper);
                    }
                }
            }

            private void UnwrapFunctions()
            {
                foreach (Function function in functions)
                {
                    if (function.Wrapper != null && ReferenceEquals(Registered(function.Name), function.Wrapper))
                    {
                        Register(function.Name, function.Original);
                    }
                }
                functions.Clear();
            }

            private Delegate Wrap(string name, Delegate original)
            {
                var callee = new Callee(original);
                Func<object[], object> record = name switch
                {
                    _ when !IsBuiltIn(original) => a => Ask(name, callee, a),
                    "dice" or "random" or "random_range" or "random_range_float" => a => Ask(name, callee, a),
                    "string" or "number" or "format" or "format_invariant" => a => Conversion(name, callee, a),
                    "visited" or "visited_count" => a => Visits(callee, a),
#if !YARN_SPINNER_2
                    "has_any_content" => a => HasAnyContent(callee, a),
#endif
                    _ => null,
                };
                return record == null
                    ? original
                    : callee.Disguise(a => inConversation && ScriptIsRunning ? record(a) : callee.Invoke(a));
            }

            private object Call(Callee callee, object[] arguments)
            {
                object value = null;
                Run(Actor.Game, () => value = callee.Invoke(arguments));
                return value;
            }

            private object Ask(string name, Callee callee, object[] arguments)
            {
                object value = Call(callee, arguments);
                if (value is IConvertible)
                {
                    Live?.Answer(name, arguments, value);

                    // The function may have written what the rest of a smart variable reads.
                    CheckInputs();
                }
                return value;
            }

            partial void CheckInputs();

            private object Conversion(string name, Callee callee, object[] arguments)
            {
                object value = Call(callee, arguments);
                if (DependsOnPlatform(name, arguments[arguments.Length - 1], value))
                {
                    Live?.Answer(name, arguments, value);
                }
                return value;
            }

            /// <summary>Whether a conversion may differ with the culture, or with how floats are printed.</summary>
            private static bool DependsOnPlatform(string name, object argument, object value)
            {
                if (name == "number")
                {
                    return argument is string text && !text.All(c => c >= '0' && c <= '9');
                }
                return Normalize(argument) is float number
                    && !(Math.Abs(number) < 1e7 && ((int)number).ToString(CultureInfo.InvariantCulture).Equals(value));
            }

            private object Visits(Callee callee, object[] arguments)
            {
                Check("$Yarn.Internal.Visiting." + arguments[0]);
                return Call(callee, arguments);
            }

            private sealed class Function
            {
                public string Name { get; set; }

                public Delegate Original { get; set; }

                public Delegate Wrapper { get; set; }
            }
        }

#if !YARN_SPINNER_2
        // Smart variables and groups, which are new in Yarn Spinner 3.
        private sealed partial class Recording
        {
            /// <summary>The stored variables behind the smart variable or condition being evaluated.</summary>
            private string[] inputs = Array.Empty<string>();

            /// <summary>Evaluates a smart variable or a group's conditions, whose reads bypass the spy.</summary>
            private void Evaluate(string name, Action evaluate)
            {
                string[] outer = inputs;
                inputs = inConversation ? script.InputsOf(name) : outer;
                try
                {
                    CheckInputs();
                    Run(Actor.Evaluator, evaluate);
                }
                finally
                {
                    inputs = outer;
                }
            }

            partial void CheckInputs()
            {
                for (int i = 0; inConversation && i < inputs.Length; i++)
                {
                    Check(inputs[i]);
                }
            }

            private object HasAnyContent(Callee callee, object[] arguments)
            {
                var strategy = new StrategySpy(this, isQuery: true);
                strategy.Install();
                try
                {
                    object value = null;
                    Evaluate(arguments[0] as string ?? "", () => value = callee.Invoke(arguments));
                    return value;
                }
                finally
                {
                    strategy.Remove();
                }
            }

            private sealed partial class StorageSpy : ISmartVariableEvaluator
            {
                public Program Program
                {
                    get => Storage.Program;
                    set => Storage.Program = value;
                }

                public ISmartVariableEvaluator SmartVariableEvaluator
                {
                    get => Storage.SmartVariableEvaluator == null ? null : this;
                    set => Storage.SmartVariableEvaluator = value;
                }

                public VariableKind GetVariableKind(string name) => Storage.GetVariableKind(name);

                public bool TryGetSmartVariable<T>(string name, out T result)
                {
                    T value = default;
                    bool found = false;
                    Recording.Evaluate(
                        name, () => found = Storage.SmartVariableEvaluator.TryGetSmartVariable(name, out value));
                    result = value;
                    return found;
                }
            }

            /// <summary>Takes the strategy's place for one pick, so that the game can replace or cast it.</summary>
            private sealed class StrategySpy : IContentSaliencyStrategy
            {
                private readonly Recording recording;
                private readonly bool isQuery;
                private IContentSaliencyStrategy strategy;

                public StrategySpy(Recording recording, bool isQuery)
                {
                    this.recording = recording;
                    this.isQuery = isQuery;
                }

                public void Install()
                {
                    strategy = recording.dialogue.ContentSaliencyStrategy;
                    recording.dialogue.ContentSaliencyStrategy = this;
                }

                public void Remove()
                {
                    if (recording.dialogue.ContentSaliencyStrategy == this)
                    {
                        recording.dialogue.ContentSaliencyStrategy = strategy;
                    }
                }

                public ContentSaliencyOption QueryBestContent(IEnumerable<ContentSaliencyOption> content)
                {
                    if (recording.actor == Actor.Game)
                    {
                        return strategy.QueryBestContent(content);
                    }
                    Remove();
                    if (!isQuery && recording.inConversation)
                    {
                        foreach (ContentSaliencyOption passing in content.Where(c => c.FailingConditionValueCount == 0))
                        {
                            recording.Check(passing.ViewCountKey);
                        }
                    }
                    ContentSaliencyOption pick = null;
                    recording.Run(Actor.Game, () => pick = strategy.QueryBestContent(content));
                    recording.Live?.Pick(pick?.ContentID, isQuery);
                    if (!isQuery && content.Contains(pick))
                    {
                        Install();
                    }
                    return pick;
                }

                public void ContentWasSelected(ContentSaliencyOption content)
                {
                    Remove();
                    recording.Run(Actor.Game, () => strategy.ContentWasSelected(content));

                    // Replay counts the view by itself.
                    string key = content.ViewCountKey;
                    if (recording.inConversation && recording.TryPeek(key, out object count))
                    {
                        recording.traced[key] = Normalize(count) ?? 0f;
                    }
                }
            }
        }
#endif

        /// <summary>A library function, called as the machine calls it, with no code made at run time.</summary>
        private sealed class Callee
        {
            private readonly Delegate function;
            private readonly Type[] fixedTypes;
            private readonly Type variadicType;

            public Callee(Delegate function)
            {
                this.function = function;
                fixedTypes = function.Method.GetParameters().Select(parameter => parameter.ParameterType).ToArray();
#if YARN_SPINNER_2
                variadicType = null;
#else
                variadicType = fixedTypes.LastOrDefault() is { IsArray: true } last ? last.GetElementType() : null;
#endif
                Array.Resize(ref fixedTypes, fixedTypes.Length - (variadicType == null ? 0 : 1));
            }

            /// <summary>
            /// A delegate that the machine calls with as many arguments as the function. They are objects, so they
            /// arrive unconverted. A function of any other shape is left as it is.
            /// </summary>
            public Delegate Disguise(Func<object[], object> call)
            {
                object of(params object[] arguments) => call(arguments);
                object with(object[] rest, params object[] first) => call(first.Concat(rest).ToArray());
                return function.Method.ReturnType == typeof(void) ? function : (fixedTypes.Length, variadicType) switch
                {
                    (0, null) => new Func<object>(() => of()),
                    (1, null) => new Func<object, object>(a => of(a)),
                    (2, null) => new Func<object, object, object>((a, b) => of(a, b)),
                    (3, null) => new Func<object, object, object, object>((a, b, c) => of(a, b, c)),
                    (4, null) => new Func<object, object, object, object, object>((a, b, c, d) => of(a, b, c, d)),
                    (5, null) => new Func<object, object, object, object, object, object>(
                        (a, b, c, d, e) => of(a, b, c, d, e)),
                    (6, null) => new Func<object, object, object, object, object, object, object>(
                        (a, b, c, d, e, f) => of(a, b, c, d, e, f)),
                    (7, null) => new Func<object, object, object, object, object, object, object, object>(
                        (a, b, c, d, e, f, g) => of(a, b, c, d, e, f, g)),
                    (8, null) => new Func<object, object, object, object, object, object, object, object, object>(
                        (a, b, c, d, e, f, g, h) => of(a, b, c, d, e, f, g, h)),
                    (9, null) =>
                        new Func<object, object, object, object, object, object, object, object, object, object>(
                            (a, b, c, d, e, f, g, h, i) => of(a, b, c, d, e, f, g, h, i)),
                    (10, null) => new Func<
                        object, object, object, object, object, object, object, object, object, object, object>(
                        (a, b, c, d, e, f, g, h, i, j) => of(a, b, c, d, e, f, g, h, i, j)),
                    (0, not null) => new Func<object[], object>(rest => with(rest)),
                    (1, not null) => new Func<object, object[], object>((a, rest) => with(rest, a)),
                    (2, not null) => new Func<object, object, object[], object>((a, b, rest) => with(rest, a, b)),
                    (3, not null) => new Func<object, object, object, object[], object>(
                        (a, b, c, rest) => with(rest, a, b, c)),
                    _ => function,
                };
            }

            public object Invoke(object[] arguments)
            {
                int count = fixedTypes.Length;
                var converted = new object[variadicType == null ? count : count + 1];
                if (variadicType != null)
                {
                    var rest = Array.CreateInstance(variadicType, arguments.Length - count);
                    for (int i = rest.Length - 1; i >= 0; i--)
                    {
                        rest.SetValue(ConvertTo(variadicType, arguments[count + i]), i);
                    }
                    converted[count] = rest;
                }
                for (int i = count - 1; i >= 0; i--)
                {
                    converted[i] = ConvertTo(fixedTypes[i], arguments[i]);
                }
                try
                {
                    return function.DynamicInvoke(converted);
                }
                catch (TargetInvocationException e) when (e.InnerException != null)
                {
                    // The machine unwraps one layer only, and its call of the wrapper adds one.
                    ExceptionDispatchInfo.Capture(e.InnerException).Throw();
                    throw;
                }
            }

            private static object ConvertTo(Type type, object value) =>
#if YARN_SPINNER_2
                Convert.ChangeType(value, type, CultureInfo.CurrentCulture);
#else
                Convert.ChangeType(value, type, CultureInfo.InvariantCulture);
#endif
        }

        /// <summary>The private parts of a dialogue's virtual machine. All are found before any is changed.</summary>
        private sealed class Machine
        {
            private readonly object vm;
            private readonly FieldInfo state;
            private readonly FieldInfo program;
            private readonly FieldInfo node;
            private readonly FieldInfo storageOwner;
            private readonly object running;

            public Machine(Dialogue dialogue)
            {
                vm = Field(typeof(Dialogue), "vm").GetValue(dialogue);
                Type type = vm.GetType();
                state = Field(type, "_executionState");
                program = Field(type, "Program");
                node = Field(type, "currentNode");
#if YARN_SPINNER_2
                storageOwner = Field(type, "dialogue");
#else
                storageOwner = Field(type, "VariableStorage");
#endif
                running = Enum.Parse(state.FieldType, "Running");
            }

            public bool IsRunning => running.Equals(state.GetValue(vm));

            public Program Program => (Program)program.GetValue(vm);

            public Node Node
            {
                get => (Node)node.GetValue(vm);
                set => node.SetValue(vm, value);
            }

#if YARN_SPINNER_2
            public Dialogue Dialogue
            {
                get => (Dialogue)storageOwner.GetValue(vm);
                set => storageOwner.SetValue(vm, value);
            }

            public IVariableStorage Storage => Dialogue.VariableStorage;

            /// <summary>A dialogue that gives the machine all that the real one does, but another storage.</summary>
            public static Dialogue Shadow(Dialogue real, IVariableStorage storage)
            {
                var shadow = new Dialogue(storage)
                {
                    LogDebugMessage = message => real.LogDebugMessage?.Invoke(message),
                    LogErrorMessage = message => real.LogErrorMessage?.Invoke(message),
                };
                Field(typeof(Dialogue), "Library").SetValue(shadow, real.Library);
                return shadow;
            }
#else
            public IVariableStorage Storage
            {
                get => (IVariableStorage)storageOwner.GetValue(vm);
                set => storageOwner.SetValue(vm, value);
            }
#endif

            private static FieldInfo Field(Type type, string name)
            {
                const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
                return type.GetField(name, Any) ?? type.GetField($"<{name}>k__BackingField", Any)
                    ?? throw new NotSupportedException($"This Yarn Spinner is unknown: {type.Name} has no {name}.");
            }
        }

        /// <summary>
        /// What the recorder needs of a program. Unity hides the Protobuf library from game code in most releases, so
        /// its types are never named, and the program's collections are reached by reflection.
        /// </summary>
        private sealed partial class Script
        {
            /// <summary>
            /// Begins the names of the variables that instrumented nodes read to tell the spy where they are. An
            /// option's number follows.
            /// </summary>
            public const string Marker = "scriptdbg:";

            private static readonly object Zero = 0f;

            private readonly Dictionary<string, Node> nodes = new Dictionary<string, Node>();
            private readonly Dictionary<string, Node> instrumented = new Dictionary<string, Node>();
            private readonly List<Instruction> markers = new List<Instruction>();

            public Script(Program program)
            {
                Program = program;
                Bytes = Serialize(program);
                foreach (DictionaryEntry entry in Get<IDictionary>(program, "InitialValues"))
                {
                    InitialValues[(string)entry.Key] = ValueOf((Operand)entry.Value);
                }
                foreach (DictionaryEntry entry in Get<IDictionary>(program, "Nodes"))
                {
                    nodes[(string)entry.Key] = (Node)entry.Value;
                }
                var code = nodes.Values.SelectMany(node => CodeOf(node).Cast<Instruction>()).ToList();
                LineIds = code.Select(LineOf).Where(id => id != null).Distinct().ToList();
                FunctionNames = code.Select(FunctionOf).Where(name => name != null).Distinct().ToList();
            }

            public Program Program { get; }

            public byte[] Bytes { get; }

            public Dictionary<string, object> InitialValues { get; } = new Dictionary<string, object>();

            public List<string> LineIds { get; }

            public List<string> FunctionNames { get; }

            /// <summary>What a variable holds until it is written. Visit and view counts may be undeclared.</summary>
            public object DefaultOf(string name) =>
                InitialValues.TryGetValue(name, out object value) ? value
                : name.StartsWith("$Yarn.Internal.", StringComparison.Ordinal) ? Zero : null;

            /// <summary>
            /// A copy of the node that reads a marker after each choice and before each pick, as the runtime has no
            /// hook for them. The additions go at the end, so that every instruction keeps its place.
            /// </summary>
            public Node Instrumented(Node node)
            {
                if (!instrumented.TryGetValue(node.Name, out Node copy))
                {
                    var code = CodeOf(node).Cast<Instruction>().ToList();

                    // A node that pauses at its last instruction ends there at once, which a longer one would not.
                    bool wanted = code.Any(NeedsMarker) && !Pauses(code[code.Count - 1]);
                    instrumented[node.Name] = copy = wanted ? AddMarkers(node.Clone()) : node;
                }
                return copy;
            }

            private static byte[] Serialize(object program)
            {
                Type message = program.GetType().GetInterface("Google.Protobuf.IMessage");
                MethodInfo toBytes = message?.Assembly.GetType("Google.Protobuf.MessageExtensions")
                    ?.GetMethod("ToByteArray", new[] { message })
                    ?? throw new NotSupportedException("Protobuf's ToByteArray is missing. Was it stripped?");
                return (byte[])toBytes.Invoke(null, new[] { program });
            }

            private static T Get<T>(object owner, string name) => (T)owner.GetType().GetProperty(name).GetValue(owner);

            private static IList CodeOf(Node node) => Get<IList>(node, "Instructions");

            private static object ValueOf(Operand operand) => operand.ValueCase switch
            {
                Operand.ValueOneofCase.StringValue => operand.StringValue,
                Operand.ValueOneofCase.BoolValue => operand.BoolValue,
                _ => operand.FloatValue,
            };
        }

#if YARN_SPINNER_2
        // The instructions of Yarn Spinner 2.
        private sealed partial class Script
        {
            /// <summary>Makes the markers harmless, for a conversation that outlives the recording.</summary>
            public void Disarm() => markers.ForEach(marker => marker.Opcode = OpCode.PushString);

            private static string TextOf(Instruction i, int operand) =>
                ((Operand)Get<IList>(i, "Operands")[operand]).StringValue;

            private static string LineOf(Instruction i) =>
                i.Opcode is OpCode.RunLine or OpCode.AddOption ? TextOf(i, 0) : null;

            private static string FunctionOf(Instruction i) => i.Opcode == OpCode.CallFunc ? TextOf(i, 0) : null;

            private static bool NeedsMarker(Instruction i) => i.Opcode == OpCode.AddOption;

            private static bool Pauses(Instruction i) =>
                i.Opcode is OpCode.RunLine or OpCode.RunCommand or OpCode.ShowOptions;

            private static Instruction Make(OpCode opcode, string operand)
            {
                var instruction = new Instruction { Opcode = opcode };
                Get<IList>(instruction, "Operands").Add(new Operand { StringValue = operand });
                return instruction;
            }

            private Node AddMarkers(Node node)
            {
                const string End = Marker + "end";
                IList code = CodeOf(node);
                IDictionary labels = Get<IDictionary>(node, "Labels");
                var original = code.Cast<Instruction>().ToList();
                code.Add(Make(OpCode.JumpTo, End));
                int number = 0;
                foreach (Instruction instruction in original)
                {
                    if (instruction.Opcode == OpCode.ShowOptions)
                    {
                        number = 0;
                    }
                    else if (instruction.Opcode == OpCode.AddOption)
                    {
                        number++;
                        // The game can see an option's label, so the label stays and its place moves.
                        string label = TextOf(instruction, 1);
                        if (labels.Contains(label) && !labels.Contains(Marker + label))
                        {
                            labels[Marker + label] = labels[label];
                            labels[label] = code.Count;
                            Instruction marker = Make(OpCode.PushVariable, Marker + number);
                            markers.Add(marker);
                            code.Add(marker);
                            code.Add(new Instruction { Opcode = OpCode.Pop });
                            code.Add(Make(OpCode.JumpTo, Marker + label));
                        }
                    }
                }
                labels[End] = code.Count;
                return node;
            }
        }
#else
        // The instructions of Yarn Spinner 3.
        private sealed partial class Script
        {
            public const string PickMarker = Marker + "pick";

            private readonly Dictionary<string, string[]> inputs = new Dictionary<string, string[]>();
            private ILookup<string, Node> groups;

            public bool IsSmart(string name) => nodes.ContainsKey(name) && !InitialValues.ContainsKey(name);

            /// <summary>The stored variables that a smart variable reads, or the conditions of a group.</summary>
            public string[] InputsOf(string name)
            {
                if (!inputs.TryGetValue(name, out string[] found))
                {
                    groups ??= nodes.Values.ToLookup(node => node.NodeGroup);
                    var names = groups[name].SelectMany(member => member.ContentSaliencyConditionVariables).ToList();
                    if (name.StartsWith("$", StringComparison.Ordinal))
                    {
                        names.Add(name);
                    }
                    for (int next = 0; next < names.Count; next++)
                    {
                        if (IsSmart(names[next]))
                        {
                            var read = CodeOf(nodes[names[next]]).Cast<Instruction>().Select(VariableOf);
                            names.AddRange(read.Where(variable => variable != null).Except(names).ToList());
                        }
                    }
                    inputs[name] = found = names.Where(variable => !IsSmart(variable)).ToArray();
                }
                return found;
            }

            /// <summary>Makes the markers harmless, for a conversation that outlives the recording.</summary>
            public void Disarm() => markers.ForEach(marker => marker.PushBool = new PushBoolInstruction());

            private static string LineOf(Instruction i) => i.RunLine?.LineID ?? i.AddOption?.LineID;

            private static string FunctionOf(Instruction i) => i.CallFunc?.FunctionName;

            private static string VariableOf(Instruction i) => i.PushVariable?.VariableName;

            private static bool NeedsMarker(Instruction i) => i.AddOption != null || i.SelectSaliencyCandidate != null;

            private static bool Pauses(Instruction i) =>
                i.RunLine != null || i.RunCommand != null || i.ShowOptions != null;

            private static Instruction Jump(int to) =>
                new Instruction { JumpTo = new JumpToInstruction { Destination = to } };

            private Node AddMarkers(Node node)
            {
                IList code = CodeOf(node);
                int append(string name, params Instruction[] then)
                {
                    int start = code.Count;
                    var marker = new Instruction { PushVariable = new PushVariableInstruction { VariableName = name } };
                    markers.Add(marker);
                    code.Add(marker);
                    code.Add(new Instruction { Pop = new PopInstruction() });
                    Array.ForEach(then, instruction => code.Add(instruction));
                    return start;
                }

                var original = code.Cast<Instruction>().ToList();
                code.Add(Jump(0));
                int number = 0;
                for (int at = 0; at < original.Count; at++)
                {
                    if (original[at].AddOption is { } option)
                    {
                        number++;
                        option.Destination = append(Marker + number, Jump(option.Destination));
                    }
                    else if (original[at].ShowOptions != null)
                    {
                        number = 0;
                        if (original[at + 1].JumpIfFalse is { } noneChosen)
                        {
                            noneChosen.Destination = append(Marker + number, Jump(noneChosen.Destination));
                        }
                    }
                    else if (original[at].SelectSaliencyCandidate != null)
                    {
                        code[at] = Jump(append(PickMarker, original[at], Jump(at + 1)));
                    }
                }
                code[original.Count] = Jump(code.Count);
                return node;
            }
        }
#endif

        /// <summary>The trace format: one JSON object a line.</summary>
        private sealed class Events
        {
            private readonly Output output;
            private StringBuilder json = new StringBuilder();

            public Events(Output output, string locale)
            {
                this.output = output;
                Raw("{\"format\":\"scriptdbg-trace\",\"version\":1").Pair("locale", locale).Send();
            }

            public long Count { get; private set; }

            /// <summary>The thread of the last event, which is the one that runs the script.</summary>
            public int Thread { get; private set; }

            public void Program(byte[] bytes, List<string> lineIds, Func<string, string> textOf)
            {
                var lines = lineIds.Select(id => (id, text: textOf(id))).Where(line => line.text != null).ToList();
                Begin("program").Pair("yarnc", Convert.ToBase64String(bytes)).Key("lines").Raw("{");
                lines.ForEach(line => Comma().Text(line.id).Raw(":").Text(line.text));
                Raw("}").Send();
                json = new StringBuilder();
            }

            public void Start(string node) => Begin("start").Pair("node", node).Send();

            public void Set(string name, object value) => Begin("set").Pair("name", name).Pair("value", value).Send();

            public void Write(string name, object value) =>
                Begin("write").Pair("name", name).Pair("value", value).Send();

            public void Answer(string name, object[] arguments, object value) =>
                Begin("answer").Pair("name", name).List("arguments", arguments).Pair("value", value).Send();

            public void Pick(string id, bool isQuery)
            {
                Begin("pick").Pair("id", id);
                (isQuery ? Pair("query", true) : this).Send();
            }

            public void Choice(string number) => Begin("choice").Key("number").Raw(number).Send();

            public void Line(Line line) => Begin("line").Pair("id", line.ID).List("values", line.Substitutions).Send();

            public void Options(OptionSet.Option[] options)
            {
                Begin("options").Key("options").Raw("[");
                foreach (OptionSet.Option option in options)
                {
                    Comma().Raw("{").Pair("id", option.Line.ID).List("values", option.Line.Substitutions);
                    Pair("available", option.IsAvailable).Raw("}");
                }
                Raw("]").Send();
            }

            public void Command(string text) => Begin("command").Pair("text", text).Send();

            public void End(bool stopped) => Begin("end").Pair("stopped", stopped).Send();

            public void Error(string message) => Begin("error").Pair("message", message).Send();

            private Events Begin(string kind) => Raw("{\"event\":\"").Raw(kind).Raw("\"");

            private void Send()
            {
                // The encoder turns a lone surrogate into U+FFFD.
                output.Append(Encoding.UTF8.GetBytes(json.Append("}\n").ToString()));
                json.Clear();
                Count++;
                Thread = Environment.CurrentManagedThreadId;
            }

            private Events Raw(string text)
            {
                json.Append(text);
                return this;
            }

            private Events Comma() => json[json.Length - 1] is '{' or '[' ? this : Raw(",");

            private Events Key(string key) => Comma().Raw("\"").Raw(key).Raw("\":");

            private Events Pair(string key, object value) => Key(key).Value(value);

            private Events List(string key, object[] values)
            {
                Key(key).Raw("[");
                foreach (object value in values ?? Array.Empty<object>())
                {
                    Comma().Value(value);
                }
                return Raw("]");
            }

            private Events Value(object value) => value switch
            {
                null => Raw("null"),
                string text => Text(text),
                bool flag => Raw(flag ? "true" : "false"),
                float number when IsWhole(number) => Raw(((int)number).ToString(CultureInfo.InvariantCulture)),
                float number => Number(number, number.ToString("R", CultureInfo.InvariantCulture)),
                double number => Number(number, number.ToString("R", CultureInfo.InvariantCulture)),
                decimal or int or uint or long or ulong or short or ushort or byte or sbyte =>
                    Raw(Convert.ToString(value, CultureInfo.InvariantCulture)),
                _ => Text(value.GetType().Name),
            };

            // The usual case, and far cheaper to print on Mono.
            private static bool IsWhole(float number) => number is >= 1 and < 1e7f && number == (int)number;

            private Events Number(double number, string text) =>
                double.IsNaN(number) || double.IsInfinity(number) ? Text(text) : Raw(text);

            private Events Text(string text)
            {
                json.Append('"');
                int plain = 0;
                for (int i = 0; i < text.Length; i++)
                {
                    char c = text[i];
                    if (c is < ' ' or '"' or '\\')
                    {
                        json.Append(text, plain, i - plain);
                        json.AppendFormat(CultureInfo.InvariantCulture, c < ' ' ? "\\u{0:x4}" : "\\{1}", (int)c, c);
                        plain = i + 1;
                    }
                }
                json.Append(text, plain, text.Length - plain).Append('"');
                return this;
            }
        }

        /// <summary>Takes lines from the game's thread, and leaves all that can block to a thread of its own.</summary>
        internal sealed class Output : IDisposable
        {
            public const int Limit = 64 << 20;

            private const int ChunkSize = 64 << 10;
            private const int BatchMilliseconds = 2;
            private const int RetryMilliseconds = 500;
            private const int StallMilliseconds = 250;
            private const int DrainMilliseconds = 2000;

            private readonly object gate = new object();
            private readonly Sink sink;
            private readonly Thread writer;
            private List<byte[]> pending = new List<byte[]>();
            private int held;
            private bool idle;
            private bool closed;
            private volatile string failure;

            public Output(string target)
            {
                string[] parts = target.Split(':');
                sink = parts.Length == 2 && parts[0] is "127.0.0.1" or "localhost"
                    ? new SocketSink(parts[1])
                    : new FileSink(Path.GetFullPath(target));
                writer = new Thread(Work) { IsBackground = true, Name = "scriptdbg recorder" };
                writer.Start();
                AppDomain.CurrentDomain.ProcessExit += OnExit;
                AppDomain.CurrentDomain.UnhandledException += OnExit;
            }

            /// <summary>The reason why no more lines are accepted, or null.</summary>
            public string Failure => failure;

            public void Append(byte[] line)
            {
                lock (gate)
                {
                    if (line.Length > Limit - held)
                    {
                        failure ??= "64 MiB of the trace are in memory.";
                    }
                    if (failure == null && !closed)
                    {
                        pending.Add(line);
                        held += line.Length;
                        Wake();
                    }
                }
            }

            public void Dispose()
            {
                AppDomain.CurrentDomain.ProcessExit -= OnExit;
                AppDomain.CurrentDomain.UnhandledException -= OnExit;
                lock (gate)
                {
                    closed = true;
                    Wake();
                }
                Drain();
                sink.Abandon();
            }

            // Does not close, as Unity goes on after an unhandled exception.
            private void OnExit(object sender, EventArgs args) => Drain();

            private void Wake()
            {
                if (idle)
                {
                    idle = false;
                    Monitor.Pulse(gate);
                }
            }

            private void Drain()
            {
                var clock = Stopwatch.StartNew();
                long deadline = StallMilliseconds;
                int progress = sink.Progress;
                while (!IsIdle() && !writer.Join(1) && clock.ElapsedMilliseconds < deadline)
                {
                    if (progress != sink.Progress)
                    {
                        progress = sink.Progress;
                        deadline = Math.Min(clock.ElapsedMilliseconds + StallMilliseconds, DrainMilliseconds);
                    }
                }
            }

            private bool IsIdle()
            {
                lock (gate)
                {
                    return idle;
                }
            }

            private void Work()
            {
                try
                {
                    using (sink)
                    using (var chunk = new MemoryStream())
                    {
                        var lines = new List<byte[]>();
                        bool last;
                        do
                        {
                            last = Take(ref lines);
                            for (int i = 0; i < lines.Count; i++)
                            {
                                chunk.Write(lines[i], 0, lines[i].Length);
                                if (chunk.Length >= ChunkSize || i == lines.Count - 1)
                                {
                                    Release(sink.Write(chunk.ToArray()));
                                    chunk.SetLength(0);
                                }
                            }
                            lines.Clear();
                            sink.Flush(last);

                            // Lines that come in a burst gather meanwhile, and cost the game no wake-up each.
                            Thread.Sleep(last ? 0 : BatchMilliseconds);
                        }
                        while (!last);
                    }
                }
                catch (Exception e)
                {
                    failure ??= e.Message;
                }
            }

            /// <summary>Swaps an empty list for the pending lines, and tells whether they are the last.</summary>
            private bool Take(ref List<byte[]> lines)
            {
                lock (gate)
                {
                    if (pending.Count == 0 && !closed)
                    {
                        idle = true;
                        Monitor.Wait(gate, RetryMilliseconds);
                        idle = false;
                    }
                    (lines, pending) = (pending, lines);
                    return closed;
                }
            }

            private void Release(int bytes)
            {
                lock (gate)
                {
                    held -= bytes;
                }
            }

            private abstract class Sink : IDisposable
            {
                private int progress;

                /// <summary>Changes whenever bytes leave the process.</summary>
                public int Progress => Volatile.Read(ref progress);

                /// <summary>Takes a chunk, and returns how many of its bytes need not stay in memory.</summary>
                public abstract int Write(byte[] chunk);

                /// <summary>Called after each batch, and now and then when there is none.</summary>
                public virtual void Flush(bool last)
                {
                }

                /// <summary>Called from the game's thread, to free a writer that is stuck.</summary>
                public virtual void Abandon()
                {
                }

                public abstract void Dispose();

                protected void Advance() => Interlocked.Increment(ref progress);
            }

            private sealed class FileSink : Sink
            {
                private readonly string path;
                private FileStream file;

                public FileSink(string path) => this.path = path;

                public override int Write(byte[] chunk)
                {
                    file ??= Open();
                    file.Write(chunk, 0, chunk.Length);
                    file.Flush();
                    Advance();
                    return chunk.Length;
                }

                public override void Dispose() => file?.Dispose();

                private FileStream Open()
                {
                    var earlier = new FileInfo(path);
                    earlier.Directory?.Create();

                    // A tester restarts the game after a crash, and the trace of that crash is the one that matters.
                    if (earlier.Exists && earlier.Length > 0)
                    {
                        string time = earlier.LastWriteTime.ToString("yyyyMMdd-HHmmss", CultureInfo.InvariantCulture);
                        string stem = Path.ChangeExtension(path, null) + "-" + time;
                        string aside = stem + earlier.Extension;
                        for (int copy = 2; File.Exists(aside); copy++)
                        {
                            aside = stem + "-" + copy + earlier.Extension;
                        }
                        File.Move(path, aside);
                    }

                    // Opening a FIFO only to write waits for a reader, and Mono cannot exit during that wait.
                    return new FileStream(path, FileMode.OpenOrCreate, FileAccess.ReadWrite, FileShare.Read);
                }
            }

            /// <summary>Keeps the whole trace, and sends it from its header to each debugger that listens.</summary>
            private sealed class SocketSink : Sink
            {
                private readonly IPEndPoint address;
                private readonly List<byte[]> chunks = new List<byte[]>();
                private readonly Stopwatch sinceAttempt = new Stopwatch();
                private volatile Socket socket;
                private volatile bool abandoned;
                private int sent;

                public SocketSink(string port)
                {
                    if (!ushort.TryParse(port, NumberStyles.None, CultureInfo.InvariantCulture, out ushort number)
                        || number == 0)
                    {
                        throw new ArgumentException($"\"{port}\" is not a port.");
                    }
                    address = new IPEndPoint(IPAddress.Loopback, number);
                }

                public override int Write(byte[] chunk)
                {
                    chunks.Add(chunk);
                    return 0;
                }

                public override void Flush(bool last)
                {
                    try
                    {
                        if (socket != null && DebuggerHasGone())
                        {
                            Dispose();
                        }
                        bool due = !sinceAttempt.IsRunning || sinceAttempt.ElapsedMilliseconds >= RetryMilliseconds;
                        if (socket == null && (due || last) && !abandoned)
                        {
                            Connect();
                        }
                        for (; socket != null && sent < chunks.Count; sent++)
                        {
                            socket.Send(chunks[sent]);
                            Advance();
                        }
                    }
                    catch (Exception e) when (e is SocketException or ObjectDisposedException)
                    {
                        Dispose();
                    }
                }

                public override void Abandon()
                {
                    abandoned = true;
                    socket?.Close();
                }

                public override void Dispose()
                {
                    socket?.Close();
                    socket = null;
                }

                private bool DebuggerHasGone() =>
                    socket.Poll(0, SelectMode.SelectRead) && socket.Receive(new byte[256]) == 0;

                private void Connect()
                {
                    sinceAttempt.Restart();
                    sent = 0;
                    socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
                    socket.Connect(address);

                    // With nobody listening, the socket may be given the port that it calls, and connect to itself.
                    if (address.Equals(socket.LocalEndPoint))
                    {
                        socket.LingerState = new LingerOption(true, 0);
                        Dispose();
                    }
                }
            }
        }
    }
}

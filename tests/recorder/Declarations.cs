// The names that the recorder and the game use from Yarn Spinner 2 and 3, so that both compile without it.
// Nothing here works, which makes it an unknown runtime to the recorder. The Protobuf collections are missing on
// purpose, as the recorder must not name them; only the game uses InitialValues.

using System;
using System.Collections.Generic;

namespace Yarn
{
    public delegate void Logger(string message);
    public delegate void LineHandler(Line line);
    public delegate void OptionsHandler(OptionSet options);
    public delegate void CommandHandler(Command command);
    public delegate void NodeStartHandler(string node);
    public delegate void NodeCompleteHandler(string node);
    public delegate void DialogueCompleteHandler();
    public delegate void PrepareForLinesHandler(IEnumerable<string> ids);

    public struct Line
    {
        public string ID { get; }
        public string[] Substitutions { get; }
    }

    public struct Command
    {
        public string Text { get; }
    }

    public struct OptionSet
    {
        public Option[] Options { get; }

        public struct Option
        {
            public int ID { get; }
            public Line Line { get; }
            public bool IsAvailable { get; }
        }
    }

    public partial interface IVariableStorage
    {
        bool TryGetValue<T>(string name, out T result);
        void SetValue(string name, string value);
        void SetValue(string name, float value);
        void SetValue(string name, bool value);
        void Clear();
    }

    public partial class MemoryVariableStore : IVariableStorage
    {
        public bool TryGetValue<T>(string name, out T result) => throw null;
        public void SetValue(string name, string value) => throw null;
        public void SetValue(string name, float value) => throw null;
        public void SetValue(string name, bool value) => throw null;
        public void Clear() => throw null;
    }

    public class DialogueException : Exception
    {
    }

    public class Library
    {
        public bool FunctionExists(string name) => throw null;
        public Delegate GetFunction(string name) => throw null;
        public void DeregisterFunction(string name) => throw null;
        public void RegisterFunction(string name, Delegate function) => throw null;
        public void RegisterFunction<TResult>(string name, Func<TResult> function) => throw null;
        public void RegisterFunction<T1, TResult>(string name, Func<T1, TResult> function) => throw null;
        public void RegisterFunction<T1, T2, TResult>(string name, Func<T1, T2, TResult> function) => throw null;
    }

    public partial class Dialogue
    {
        public Dialogue(IVariableStorage storage) => VariableStorage = storage;

        public IVariableStorage VariableStorage { get; }
        public Library Library { get; }
        public string CurrentNode { get; }
        public bool IsActive { get; }
        public Logger LogDebugMessage { get; set; }
        public Logger LogErrorMessage { get; set; }
        public LineHandler LineHandler { get; set; }
        public OptionsHandler OptionsHandler { get; set; }
        public CommandHandler CommandHandler { get; set; }
        public NodeStartHandler NodeStartHandler { get; set; }
        public NodeCompleteHandler NodeCompleteHandler { get; set; }
        public DialogueCompleteHandler DialogueCompleteHandler { get; set; }
        public PrepareForLinesHandler PrepareForLinesHandler { get; set; }

        public bool NodeExists(string node) => throw null;
        public void SetProgram(Program program) => throw null;
        public void SetNode(string node) => throw null;
        public void SetSelectedOption(int id) => throw null;
        public void Continue() => throw null;
        public void Stop() => throw null;
    }

    public sealed class Program
    {
        public static ProgramParser Parser { get; }
        public IDictionary<string, Operand> InitialValues { get; }
    }

    public sealed class ProgramParser
    {
        public Program ParseFrom(byte[] bytes) => throw null;
    }

    public sealed partial class Node
    {
        public string Name { get; }

        public Node Clone() => throw null;
    }

    public sealed class Operand
    {
        public enum ValueOneofCase { StringValue, BoolValue }

        public ValueOneofCase ValueCase { get; }
        public string StringValue { get; set; }
        public bool BoolValue { get; }
        public float FloatValue { get; set; }
    }

#if YARN_SPINNER_2
    public partial class Dialogue
    {
        public string LanguageCode { get; }
    }

    public sealed class Instruction
    {
        public Types.OpCode Opcode { get; set; }

        public static class Types
        {
            public enum OpCode
            {
                AddOption, CallFunc, JumpTo, Pop, PushString, PushVariable, RunCommand, RunLine, ShowOptions,
            }
        }
    }
#else
    public enum VariableKind { }

    public interface ISmartVariableEvaluator
    {
        bool TryGetSmartVariable<T>(string name, out T result);
    }

    public partial interface IVariableStorage
    {
        Program Program { get; set; }
        ISmartVariableEvaluator SmartVariableEvaluator { get; set; }

        VariableKind GetVariableKind(string name);
    }

    public partial class MemoryVariableStore
    {
        public Program Program { get; set; }
        public ISmartVariableEvaluator SmartVariableEvaluator { get; set; }

        public VariableKind GetVariableKind(string name) => throw null;
    }

    public partial class Dialogue
    {
        public const int NoOptionSelected = -1;

        public Saliency.IContentSaliencyStrategy ContentSaliencyStrategy { get; set; }

        public bool HasSalientContent(string group) => throw null;
        public bool TryGetSmartVariable<T>(string name, out T result) => throw null;
    }

    public sealed partial class Node
    {
        public string NodeGroup { get; }
        public IEnumerable<string> ContentSaliencyConditionVariables { get; }
    }

    public sealed class Instruction
    {
        public Types.JumpToInstruction JumpTo { get; set; }
        public Types.JumpToInstruction JumpIfFalse { get; }
        public Types.AddOptionInstruction AddOption { get; }
        public Types.RunLineInstruction RunLine { get; }
        public Types.CallFunctionInstruction CallFunc { get; }
        public Types.PushVariableInstruction PushVariable { get; set; }
        public Types.PushBoolInstruction PushBool { get; set; }
        public Types.PopInstruction Pop { get; set; }
        public object RunCommand { get; }
        public object ShowOptions { get; }
        public object SelectSaliencyCandidate { get; }

        public static class Types
        {
            public class JumpToInstruction { public int Destination { get; set; } }
            public class AddOptionInstruction : JumpToInstruction { public string LineID { get; } }
            public class RunLineInstruction { public string LineID { get; } }
            public class CallFunctionInstruction { public string FunctionName { get; } }
            public class PushVariableInstruction { public string VariableName { get; set; } }
            public class PushBoolInstruction { }
            public class PopInstruction { }
        }
    }

    namespace Saliency
    {
        public interface IContentSaliencyStrategy
        {
            ContentSaliencyOption QueryBestContent(IEnumerable<ContentSaliencyOption> content);
            void ContentWasSelected(ContentSaliencyOption content);
        }

        public sealed class ContentSaliencyOption
        {
            public string ContentID { get; }
            public string ViewCountKey { get; }
            public int FailingConditionValueCount { get; }
        }
    }
#endif
}

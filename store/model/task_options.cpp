#include "store/model/task_options.hpp"

#include <algorithm>
#include <array>

#include "store/model/task.hpp"

namespace bg {
// A namespace of its own keeps the short names of the two enums from other files.
namespace option_table {

using enum TaskOption::Syntax;
using enum TaskOption::Editable;

constexpr int64_t kKib = 1024;

// One member to a line would make the table three times as long.
// clang-format off
constexpr auto kTaskOptions = std::to_array<TaskOption>({
    // Parts of a recipe that no option is the whole of.
    {.key = "arg", .member = &Recipe::argv},
    {.key = "parameter", .member = &Recipe::itemIsParameter},
    {.key = "hide-script", .member = &Recipe::hidesScript},
    {.key = "limit", .member = &Recipe::limitOutput},
    {.key = "rotate", .member = &Recipe::rotate},
    {.key = "notify-asked", .member = &Recipe::notifyAsked},
    {.key = "param", .member = &Recipe::parameters},
    {.key = "grids-only", .member = &Recipe::gridsOnly},
    {.key = "expand-env", .member = &Recipe::expandsEnv},
    {.key = "project-file", .member = &Recipe::projectFile},
    {.key = "port-offered", .member = &Recipe::mayIgnorePort},

    {.spelling = "-n, --name NAME", .key = "name", .member = &Recipe::name, .syntax = Text,
     .help = "Name the task. Default: the start of the command.",
     .group = "The task", .common = true, .most = kKib, .editable = WhileActive,
     .agentName = "name", .agentHelp = "A short name. Default: the command."},
    {.spelling = "-c, --command SCRIPT", .syntax = Text, .help = "Run SCRIPT with /bin/sh -c.",
     .common = true, .excludes = "rerun", .because = "a rerun has its command"},
    {.spelling = "--shell PATH", .syntax = Text, .help = "Run the -c script with this shell.",
     .needs = "command"},
    {.spelling = "-C, --cwd DIR", .key = "cwd", .member = &Recipe::cwd, .syntax = Path,
     .help = "Run in this directory.", .common = true},
    {.spelling = "-e, --env KEY=VALUE", .key = "env", .member = &Recipe::env, .syntax = Assignment,
     .help = "Set a variable. Unlike the rest of the environment, it is stored.", .common = true},
    {.spelling = "--env-file FILE", .key = "env-file", .member = &Recipe::envFiles, .syntax = Path,
     .help = "Take variables from this .env file, at each attempt. They are not stored.", .protocol = 4},
    {.spelling = "--description TEXT", .key = "description", .member = &Recipe::description,
     .syntax = Text, .help = "Describe the task.", .most = 64 * kKib, .editable = WhileActive,
     .agentName = "description", .agentHelp = "What the task is for."},
    {.spelling = "--agent", .key = "agent", .member = &Recipe::agent,
     .help = "Mark the task as an agent (isAgent).",
     .agentName = "isAgent", .agentHelp = "Whether the command is itself an AI agent."},
    {.spelling = "--key KEY", .key = "key", .member = &Recipe::key, .syntax = Key,
     .help = "If a task with this key is running, print its ID and start nothing.", .most = 64 * kKib},
    {.spelling = "--replace", .help = "First stop your running task of this name in this project.",
     .editable = Never,
     .agentName = "replace", .agentHelp = "First stop your running task of this name."},
    {.spelling = "--rerun ID", .syntax = Text,
     .help = "Run that task's command again, with its directory and options. Options given here "
             "replace its own.", .editable = Never},

    {.spelling = "--stdin FILE", .key = "stdin", .member = &Recipe::input, .syntax = Path,
     .help = "Give each attempt this input. With -, ours is read to its end first, and kept.",
     .group = "Input and output",
     .excludes = "interactive", .because = "a task has one input. Use bg-send ID - <FILE"},
    {.spelling = "-i, --interactive", .key = "interactive", .member = &Recipe::interactive,
     .help = "Keep its input open, for bg-send. With --pty, give it a whole terminal, for bg-attach.",
     .excludes = "each slurm", .because = "bg can reach the input of only one command, on this machine",
     .agentName = "interactive", .agentHelp = "Give it a terminal, for bg_send."},
    {.spelling = "--pty", .key = "pty", .member = &Recipe::pty,
     .help = "Give it a terminal for output, so that it does not buffer."},
    {.spelling = "--split", .key = "split", .member = &Recipe::split,
     .help = "Keep stdout and stderr apart, for bg-logs --stdout and --stderr."},
    {.spelling = "--timestamps", .key = "timestamps", .member = &Recipe::timestamps,
     .help = "Record when each line came, for bg-logs --timestamps and --since."},
    {.spelling = "--max-output SIZE", .key = "max", .member = &Recipe::maxOutput, .syntax = OutputCap,
     .help = "Fail the task past this much output. none: no limit. Default: 1 GiB, rotating; for a "
             "batch, none."},
    {.spelling = "--rotate", .key = "rotate-asked", .member = &Recipe::rotateAsked,
     .help = "At the limit, drop the oldest output and go on."},

    {.spelling = "-t, --timeout DUR", .key = "timeout", .member = &Recipe::timeout, .syntax = TimeLimit,
     .help = "Stop each attempt after this long. 0 or none: never.",
     .group = "Failing and stopping", .common = true, .editable = WhileActive, .activeProtocol = 4,
     .agentName = "timeoutSeconds", .agentHelp = "Fail the task after this long. Default: never."},
    {.spelling = "--idle-timeout DUR", .key = "idle-timeout", .member = &Recipe::idleTimeout,
     .syntax = TimeLimit, .help = "Fail an attempt after this long without output or a report. 0: never.",
     .editable = WhileActive, .protocol = 4},
    {.spelling = "--memory SIZE", .key = "memory", .member = &Recipe::memory, .syntax = Size,
     .help = "Fail an attempt whose processes together use more than this. none: no limit.", .protocol = 4,
     .agentName = "memory", .agentHelp = "Fail it past this much, as in 2G."},
    {.spelling = "--retries N", .key = "retries", .member = &Recipe::retries, .syntax = Retries,
     .help = "Try again up to N times. That is after a failure or a timeout. With --restart, N quick "
             "failures end it. N may be unlimited.",
     .common = true, .most = 1'000'000},
    {.spelling = "--retry-delay DUR", .key = "pause", .member = &Recipe::retryDelay, .syntax = Duration,
     .help = "Pause between attempts."},
    {.spelling = "--grace DUR", .key = "grace", .member = &Recipe::grace, .syntax = Duration,
     .help = "Time between TERM and KILL. Default: 3s."},
    {.spelling = "--stop-signal SIGNAL", .key = "stop-signal", .member = &Recipe::stopSignal,
     .syntax = Signal, .help = "Ask it to end with this signal, and not with TERM.",
     .excludes = "each slurm"},
    {.spelling = "--stop-cmd SCRIPT", .key = "stop-cmd", .member = &Recipe::stopScript,
     .syntax = Filled, .help = "Ask it to end with this script. $BG_PID is its pid.",
     .excludes = "each slurm"},
    {.spelling = "--stop-main", .key = "stop-main", .member = &Recipe::stopsMainFirst,
     .help = "Ask only the command's own process to end, and the rest once it has.",
     .excludes = "each slurm", .protocol = 4},
    {.spelling = "--persist", .key = "persist", .member = &Recipe::persist,
     .help = "Let the task outlive bg-kill --shutdown.",
     .agentName = "persist", .agentHelp = "Keep running when the conversation ends."},
    {.spelling = "--durable", .key = "durable", .member = &Recipe::durable,
     .help = "Let it outlive a restart, for bg-resume. Its environment is stored until it ends."},

    {.spelling = "--after ID", .key = "after", .member = Until::Completed, .syntax = Text,
     .help = "Start when this task has completed.", .group = "When to start", .common = true,
     .agentName = "after", .agentHelp = "Start once these tasks have completed."},
    {.spelling = "--after-end ID", .key = "after-end", .member = Until::Ended, .syntax = Text,
     .help = "Start when this task has ended, however."},
    {.spelling = "--after-ready ID", .key = "after-ready", .member = Until::Ready, .syntax = Text,
     .help = "Start when this task is ready."},
    {.spelling = "--no-after", .help = "Drop the dependencies of a task that is rerun or edited."},
    {.spelling = "--hold", .help = "Wait until bg-edit --release, and hold up nobody."},
    {.spelling = "--delay DUR", .key = "delay", .member = &Recipe::delay, .syntax = Duration,
     .help = "Start no sooner than this.", .excludes = "at"},
    {.spelling = "--at TIME", .key = "at", .member = &Recipe::at, .syntax = Time,
     .help = "Start no sooner than 23:30, 'tomorrow 9:00' or a date, by the clock."},
    {.spelling = "--every SPEC", .key = "every", .member = &Recipe::every, .syntax = Schedule,
     .help = "Run it again and again: every 10m, at 03:00, 'mon-fri 9:00', daily, or by five cron fields.",
     .excludes = "restart watch port interactive after after-end after-ready",
     .because = "each run of a schedule is one command that starts by the clock, and ends",
     .editable = WhileActive, .protocol = 4, .agentName = "every", .agentHelp = "Repeat: 10m, 03:00 or cron. Only a failure wakes you."},
    {.spelling = "--tz ZONE", .key = "tz", .member = &Recipe::timeZone, .syntax = Key,
     .help = "Read --every by this zone's clock, such as Europe/Berlin.", .needs = "every",
     .editable = WhileActive, .protocol = 4},

    {.spelling = "-q, --queue QUEUE", .key = "queue", .member = &Recipe::queue, .syntax = Name,
     .help = "Take a turn in this queue.", .group = "Queues and batches", .common = true},
    {.spelling = "--each FILE", .key = "batch", .member = &Recipe::batch, .syntax = Path,
     .help = "Run the command for each line, as one task. - is our input. {} stands for the line, "
             "and so does $1 with -c.", .common = true, .editable = Never},
    {.spelling = "--columns", .key = "columns", .member = &Recipe::listHasColumns,
     .help = "The list is a table with a header. {NAME} and $BG_PARAM_NAME stand for a row's cell.",
     .needs = "each", .excludes = "null", .because = "a table's rows end in newlines", .editable = Never,
     .protocol = 4},
    {.spelling = "--grid NAME=A,B", .key = "grid", .member = &Recipe::grids, .syntax = Grid,
     .help = "Run the command for every combination of these values. 1..10 is a range.",
     .editable = Never, .protocol = 4,
     .agentName = "grid", .agentHelp = "As lr=1,2 or n=1..5. Runs each combination, in $BG_PARAM_LR."},
    {.spelling = "--each-from SCRIPT", .key = "each-from", .member = &Recipe::listScript, .syntax = Filled,
     .help = "As --each, with what this script prints when the batch starts.", .editable = Never, .protocol = 4},
    {.spelling = "-j, --jobs N", .key = "jobs", .member = &Recipe::jobs, .syntax = Jobs,
     .help = "Run N at a time, of the queue or the batch. A new queue runs 1. A batch runs one for "
             "each of its slots, or else for each CPU. 50% is half of the CPUs, and 0 as many as can be.",
     .common = true, .least = 1, .most = kMaxRunningTasks, .needs = "queue each", .editable = WhileActive,
     .agentName = "jobs", .agentHelp = "A batch's items at a time. Default: the CPUs."},
    {.spelling = "--priority N", .key = "priority", .member = &Recipe::priority, .syntax = Integer,
     .help = "Go before tasks of lower priority in the queue. Default: 0.",
     .least = INT32_MIN, .needs = "queue"},
    {.spelling = "--slots LIST", .key = "slot", .member = &Recipe::slots, .syntax = Slots,
     .help = "Name the queue's slots, or with --each the items', as in 0,1,2,3. What runs has its "
             "own in $BG_SLOT.", .needs = "queue each"},
    {.spelling = "--slot-env VAR", .key = "slot-env", .member = &Recipe::slotVariable,
     .syntax = Variable, .help = "Put the slot in this variable too.", .needs = "queue each"},
    {.spelling = "--weight N", .key = "weight", .member = &Recipe::weight, .syntax = Integer,
     .help = "Take N slots at once.", .least = 1, .most = kMaxRunningTasks, .needs = "queue each"},
    {.spelling = "-0, --null", .key = "null", .member = &Recipe::listIsNulEnded,
     .help = "With --each, items end in NUL and not in a newline.", .needs = "each", .editable = Never},
    {.spelling = "-I, --placeholder STRING", .key = "placeholder", .member = &Recipe::placeholder,
     .syntax = Filled, .help = "With --each, only STRING stands for the item, so braces stay as they are.",
     .needs = "each", .protocol = 4},
    {.spelling = "--fail-fast", .key = "fail-fast", .member = &Recipe::failFast,
     .help = "With --each, start no more items after a failure.", .needs = "each"},

    {.spelling = "--restart POLICY", .key = "restart", .member = &Recipe::restart, .syntax = Policy,
     .help = "Start it again when it ends: on-failure or always.",
     .group = "Services", .excludes = "each",
     .agentName = "restart", .agentHelp = "on-failure or always: start it again when it ends."},
    {.spelling = "--watch PATH", .key = "watch", .member = &Recipe::watched, .syntax = Path,
     .help = "Start it again when this file, or one in this folder, changes. What git ignores is ignored.",
     .excludes = "each slurm", .protocol = 4},
    {.spelling = "--port PORT", .key = "port", .member = &Recipe::port, .syntax = Port,
     .help = "Lease it a free TCP port, in $PORT: auto, or the number that it would like. By default "
             "it is ready once it listens there.",
     .excludes = "each slurm", .because = "a port is for one command, on this machine", .protocol = 4},
    {.spelling = "--ready REGEX", .key = "ready", .member = &Recipe::readyLine, .syntax = Filled,
     .help = "It is ready once a line matches, for bg-wait --ready.", .most = 64 * kKib, .excludes = "each",
     .agentName = "ready", .agentHelp = "A regex. A matching line means it is ready, and ends waitSeconds."},
    {.spelling = "--ready-cmd SCRIPT", .key = "ready-cmd", .member = &Recipe::readyScript,
     .syntax = Filled, .help = "It is ready once this script passes.", .excludes = "each slurm"},
    {.spelling = "--ready-timeout DUR", .key = "ready-timeout", .member = &Recipe::readyTimeout,
     .syntax = TimeLimit, .help = "Fail an attempt that is not ready by then. 0: never.",
     .needs = "ready ready-cmd port", .editable = WhileActive, .activeProtocol = 4},

    {.spelling = "--owner OWNER", .key = "owner", .member = &Recipe::owner, .syntax = Name,
     .help = "Who is notified. Default: $BG_OWNER, the agent's conversation, or 'default'.",
     .group = "Notification"},
    {.spelling = "--on-complete SCRIPT", .key = "hook", .member = &Recipe::onComplete, .syntax = Text,
     .help = "Deliver the notification to SCRIPT, as XML on stdin. Default: $BG_ON_COMPLETE.",
     .editable = WhileActive, .activeProtocol = 4},
    {.spelling = "--on-failure SCRIPT", .key = "on-failure", .member = &Recipe::onFailure,
     .syntax = Text, .help = "The same for a task that has failed, in place of that script.",
     .excludes = "no-notify no-trigger watch", .because = "the script would never run",
     .editable = WhileActive, .activeProtocol = 4},
    {.spelling = "--notify", .key = "notify", .member = &Recipe::notify,
     .help = "Leave a notification at the end (the default).",
     .agentName = "notifyOnCompletion", .agentHelp = "Leave a notification at the end. Default: true."},
    {.spelling = "--no-notify", .member = &Recipe::notify, .help = "Leave none."},
    {.spelling = "--trigger", .key = "trigger", .member = &Recipe::trigger,
     .help = "Let the notification wake its owner (the default).", .agentName = "triggerOnCompletion",
     .agentHelp = "Let the notification wake you. Default: true."},
    {.spelling = "--no-trigger", .member = &Recipe::trigger,
     .help = "Let it wait for the owner's next look."},

    {.spelling = "--alert REGEX", .key = "alert", .member = &Recipe::alertLines, .syntax = Filled,
     .help = "Wake the owner when a line matches, with that line and those that follow it.",
     .group = "Alerts", .most = 64 * kKib, .editable = WhileActive, .protocol = 4,
     .agentName = "alertOn", .agentHelp = "Regexes. A matching line wakes you while it runs."},
    {.spelling = "--alert-silence DUR", .key = "alert-silence", .member = &Recipe::alertSilence,
     .syntax = TimeLimit, .help = "Wake the owner after this long without output or a report. 0: never.",
     .editable = WhileActive, .protocol = 4, .agentName = "alertSilenceSeconds",
     .agentHelp = "Wake you after this long without output. Default: 60 if interactive."},
    {.spelling = "--alert-restart", .key = "alert-restart", .member = &Recipe::alertRestart,
     .help = "Wake the owner when an attempt has failed and another follows.",
     .needs = "restart retries watch", .editable = WhileActive, .protocol = 4},
    {.spelling = "--no-alert", .help = "Drop the alerts so far, as of a task that is rerun or edited."},
    {.spelling = "--on-alert SCRIPT", .key = "on-alert", .member = &Recipe::onAlert, .syntax = Text,
     .help = "Deliver each alert to SCRIPT, as XML on stdin.", .editable = WhileActive, .protocol = 4},

    {.spelling = "--slurm", .key = "slurm", .member = &Recipe::slurm,
     .help = "Run the command as a Slurm job, through srun.", .group = "Slurm"},
    {.spelling = "--slurm-arg ARG", .key = "slurm-arg", .member = &Recipe::slurmArguments,
     .syntax = SlurmArgument, .help = "Give srun this option, such as --partition=gpu.", .needs = "slurm"},
});
// clang-format on

}  // namespace option_table

using option_table::kTaskOptions;

std::span<const TaskOption> taskOptions() {
  return kTaskOptions;
}

const TaskOption* findTaskOption(std::string_view name) {
  const auto* found = std::ranges::find(kTaskOptions, name, &TaskOption::name);
  return name.empty() || found == kTaskOptions.end() ? nullptr : found;
}

}  // namespace bg

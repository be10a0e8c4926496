# Completion of gsub for fish. gsub itself finds the matches; see lib/cmd/complete.h.

function __gsub_ask
    set -l words (commandline -opc)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    command -q $program; or return
    command $program __complete (string join ' ' -- (string escape -- $words) (commandline -ct)'' | string collect) 2>/dev/null
end

function __gsub_wants_files
    set -l answer (__gsub_ask)
    contains -- "$answer[1]" files commands
end

function __gsub_matches
    set -l answer (__gsub_ask)
    # Fish replaces the whole word, so each match gets what came before the stem.
    set -l word (commandline -ct | string unescape)
    set -l head (string replace -r -- (string escape --style=regex -- "$answer[2]")'$' '' "$word")
    for match in $answer[3..]
        printf '%s%s\n' "$head" $match
    end
    switch "$answer[1]"
        case folders
            __fish_complete_directories (commandline -ct)
        case commands
            test -z "$word"; or __fish_complete_command
    end
end

complete -c gsub -f -a '(__gsub_matches)'
complete -c gsub -n __gsub_wants_files -F

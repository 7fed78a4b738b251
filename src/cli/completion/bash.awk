function spellings(o, separator) {
    return "--" name[o] (letter[o] == "" ? "" : separator "-" letter[o])
}

function print_command(c,    o, list) {
    printf "    %s)\n        case $previous in\n", command[c]
    for (o = 1; o <= options; o++) {
        if (!takes(c, o))
            continue
        list = list (list == "" ? "" : " ") spellings(o, " ")
        if (value[o] == "FILE" || value[o] == "DIR")
            printf "        %s) kind=%s ;;\n", spellings(o, " | "), tolower(value[o])
        else if (value[o] != "")
            printf "        %s) kind=word words='%s' ;;\n", spellings(o, " | "), words_for(c, o)
    }
    printf "        esac\n        options='%s' operands=%s\n        ;;\n", list, takes_paths[c] ? "file" : "word"
}

END {
    for (c = 1; c <= commands; c++)
        names = names (c > 1 ? " " : "") command[c]
    print "# Completion of gpuanalyze for bash, generated from the program's tables."
    print "_gpuanalyze() {"
    print "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}"
    print "    local commands='" names "' command='' kind='' words='' options='' operands word"
    print "    if [[ $current == = ]]; then"
    print "        current=''"
    print "    elif [[ $previous == = ]]; then"
    print "        previous=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    fi"
    print "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do"
    print "        [[ -z $command && \" $commands \" == *\" $word \"* ]] && command=$word"
    print "    done"
    print "    case ${command:-" command[1] "} in"
    for (c = 1; c <= commands; c++)
        print_command(c)
    print "    esac"
    print "    if [[ -z $kind && $current == -* ]]; then"
    print "        kind=word words=$options"
    print "    elif [[ -z $kind && -z $command ]]; then"
    print "        words=$commands"
    print "    fi"
    print "    kind=${kind:-$operands}"
    print "    [[ $kind == word ]] || compopt -o filenames 2>/dev/null"
    print "    mapfile -t COMPREPLY < <("
    print "        compgen -W \"$words\" -- \"$current\""
    print "        case $kind in"
    print "        dir) compgen -d -- \"$current\" ;;"
    print "        file) compgen -f -- \"$current\" ;;"
    print "        esac"
    print "    )"
    print "}"
    print "complete -F _gpuanalyze gpuanalyze"
}

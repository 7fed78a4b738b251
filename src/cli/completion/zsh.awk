function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

function action(c, o) {
    if (value[o] == "FILE")
        return "_files"
    if (value[o] == "DIR")
        return "_files -/"
    return words_for(c, o) == "" ? " " : "(" words_for(c, o) ")"
}

function print_option(c, o, spelling, joiner,    text) {
    text = help[o]
    gsub(/[][]/, "\\\\&", text)
    text = (repeats[o] ? "*" : "") spelling (value[o] == "" ? "" : joiner) "[" text "]"
    print "        " quoted(text (value[o] == "" ? "" : ":" tolower(value[o]) ":" action(c, o)))
}

END {
    print "#compdef gpuanalyze"
    print "# Completion of gpuanalyze for zsh, generated from the program's tables."
    print "local -a subcommands specifications"
    print "local subcommand word state line context state_descr"
    print "local -A opt_args"
    print "subcommands=("
    for (c = 1; c <= commands; c++)
        print "    " quoted(command[c] ":" summary[c])
    print ")"
    print "for word in ${words[2,CURRENT-1]}; do"
    print "    [[ -z $subcommand && -n ${(M)subcommands:#$word:*} ]] && subcommand=$word"
    print "done"
    print "case ${subcommand:-" command[1] "} in"
    for (c = 1; c <= commands; c++) {
        print command[c] ")\n    specifications=("
        for (o = 1; o <= options; o++) {
            if (takes(c, o))
                print_option(c, o, "--" name[o], "=")
            if (takes(c, o) && letter[o] != "")
                print_option(c, o, "-" letter[o], "+")
        }
        print "        " quoted(takes_paths[c] ? "*:profile:_files" : "*:name: ")
        print "    )\n    ;;"
    }
    print "esac"
    print "_arguments -s -S $specifications '1: :->first' && return"
    print "[[ $state == first ]] || return"
    print "_describe -t commands command subcommands"
    print "_files"
}

#!/usr/bin/env zsh
# complete.zsh DIRECTORY LINE: prints what Tab offers at the end of LINE, one word a line, with the
# completion functions of DIRECTORY. Completion runs only in the line editor, hence the terminal.
if [[ -o interactive ]]; then
    fpath=($COMPLETIONS $fpath)
    autoload -Uz compinit && compinit -u -D
    compadd() {
        local -a matches
        # With -O, -A or -D, the caller only asks what would match.
        if [[ ${@[1,(i)(-|--)]} != *-[OAD]\ * ]]; then
            builtin compadd -O matches "$@"
            print -rl -- '' "offer:"$^matches
        fi
        builtin compadd "$@"
    }
    complete-and-leave() {
        zle complete-word
        exit
    }
    zle -N complete-and-leave
    bindkey '^I' complete-and-leave
    print ready-to-complete
    return
fi

zmodload zsh/zpty
export COMPLETIONS=$1 SCRIPT=${0:a} TERM=vt100
zpty shell zsh -f -i
zpty -w shell 'source $SCRIPT'
zpty -r shell line '*ready-to-complete*'
zpty -w -n shell $2$'\t'
while zpty -r shell line; do
    [[ $line != offer:* ]] || print -r -- ${${line#offer:}%%[$'\r\n']*}
done | sort -u

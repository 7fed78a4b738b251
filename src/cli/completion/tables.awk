# Reads the output of tables.in. bash.awk or zsh.awk then writes a completion script from it.
BEGIN {
    FS = " *@ *"
    choices["color"] = "auto always never"
    choices["per"] = "kernel wave cycle second"
    choices["picture"] = "tree roofline flame"
}

{
    gsub(/" +"/, "")
    gsub(/"/, "")
    sub(/^ +/, "")
}

$1 == "command" {
    command[++commands] = $2
    summary[commands] = $3
    takes_paths[commands] = $4 ~ /PATH|BEFORE/
}

$1 == "option" {
    name[++options] = $2
    letter[options] = $3 == "0" ? "" : substr($3, 2, 1)
    value[options] = $4 == "NULL" ? "" : $4
    repeats[options] = $5 == "LIST"
    takers[options] = $6
    help[options] = $7
}

$1 == "writer" { formats[$2] = formats[$2] (formats[$2] == "" ? "" : " ") $3 }

function takes(c, o) {
    return takers[o] == "NULL" || index(" " takers[o] " ", " " command[c] " ")
}

# The words that the option takes in this command, or nothing if they are free.
function words_for(c, o) {
    return name[o] == "format" ? formats[command[c]] : choices[name[o]]
}

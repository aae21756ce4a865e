# Sourced by the shim. Runs `go test` with -json and no cache, and prints what was asked for.

before=()
if [[ ${1-} == -C && ${3-} == test ]]; then before=("$1" "$2"); shift 2; fi
[[ ${1-} == test ]] || return 0

style=quiet in_folder=1 added=(-json -count=1)
for word in ${GOFLAGS-} "${@:2}"; do
    case ${word/#--/-} in
    -h | -help | -bench | -bench=* | -fuzz | -fuzz=* | -json=false) set -- "${before[@]}" "$@"; return 0 ;;
    -c | -n) style=raw added=() ;;
    -json | -json=true) style=raw ;;
    -v | -v=true | -test.v | -list | -list=*) [[ $style == raw ]] || style=verbose ;;
    -args) break ;;
    -*) ;;
    . | ./* | ..* | *.*/* | *... | *.go | all) in_folder= ;;
    esac
done

# Without -v, go shows a test's log only if it fails, and a listed package's prints only if that fails.
show() {
    local line action test text package indent failed=
    local pattern='"Action":"([a-z-]+)"(,"Package":"([^"]*)")?(,"Test":"((\\.|[^"\\])*)")?'
    local -A logs=() prints=()
    while IFS= read -r line; do
        printf '%s\n' "$line" >&3
        if [[ $line != '{'* || ! $line =~ $pattern ]]; then
            case $line in FAIL* | ok\ * | \?\ *) printf '%s\n' "$line" ;; *) printf '%s\n' "$line" >&4 ;; esac
            continue
        fi
        if [[ $style == raw ]]; then printf '%s\n' "$line"; continue; fi
        action=${BASH_REMATCH[1]} package=.${BASH_REMATCH[3]} test=${BASH_REMATCH[5]} text=
        if [[ $action == *output && $line =~ \"Output\":\"((\\.|[^\"\\])*)\" ]]; then
            printf -v text %b "${BASH_REMATCH[1]//'\"'/\"}"
        fi
        [[ $action != fail ]] || failed=1
        if [[ $action == build-output ]]; then printf %s "$text" >&4; continue; fi
        if [[ $style == verbose ]]; then printf %s "$text"; continue; fi
        indent=${test//[!\/]} indent=${indent//\//    }
        case $action:${test:+test}:$text in
        output:test:===\ * | output:test:*---\ PASS:* | output:test:*---\ SKIP:*) ;;
        output:test:*---\ FAIL:*) logs[$package $test]=$indent---${text#*---}${logs[$package $test]-} ;;
        output:test:\ \ \ \ *) logs[$package $test]+=$indent$text ;;
        output:*:ok\ \ $'\t'* | output::\?\ *) printf %s "${in_folder:+${prints[$package]-}}$text" ;;
        output:*:FAIL$'\t'*) printf %s "${prints[$package]-}$text" ;;
        output:*) prints[$package]+=$text ;;
        fail:test:)
            if [[ $test == */* ]]; then
                logs[$package ${test%%/*}]+=${logs[$package $test]-}
            else
                prints[$package]+=${logs[$package $test]-}
            fi ;;
        esac
    done
    [[ ! $failed || $in_folder || $style == raw ]] || echo FAIL
}

__cs_record go show "${before[@]}" test "${added[@]}" "${@:2}"

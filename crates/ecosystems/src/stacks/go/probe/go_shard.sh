# shellcheck shell=bash
# Gives `go test` only the packages of one shard, so that the others are not even compiled.

no_value='^(a|asan|benchmem|buildvcs|cover|failfast|fullpath|json|linkshared|modcacherw|msan|race|short|trimpath|v|work|x)$'
takes_value='^(C|asmflags|bench|benchtime|blockprofile|count|covermode|coverpkg|coverprofile|cpu|cpuprofile|exec|gcflags|ldflags|memprofile|mod|modfile|mutexprofile|o|outputdir|overlay|p|parallel|run|shuffle|skip|tags|timeout|toolexec|trace|vet)$'
chooses_packages='^(C|asan|mod|modfile|msan|overlay|race|tags)$'

# Replaces the patterns in $arguments by the shard's packages, and ends the script if it has none.
# A command line that is not understood stays as it is.
keep_packages_of_shard() {
    local before=() patterns=() after=() for_list=() flag name packages profile='' has_begun=''
    set -- "${arguments[@]}"
    while (($#)); do
        if [[ $1 != -* ]]; then
            if [[ -z $has_begun ]]; then
                has_begun=1 before+=("$1")
            elif ((${#after[@]})); then
                # Go gives this word and all that follow to the test binary.
                after+=("$@")
                break
            else
                [[ $1 != *.go ]] || return
                patterns+=("$1")
            fi
            shift
            continue
        fi
        flag=("$1") name=${1#-}
        name=${name#-}
        name=${name%%=*}
        if [[ $1 != *=* && $name =~ $takes_value ]]; then
            flag+=("$2")
        elif [[ $name == c ]] || [[ ${#patterns[@]} == 0 && ! $name =~ $no_value && ! $name =~ $takes_value ]]; then
            return
        fi
        shift "${#flag[@]}" || return
        [[ $name =~ $chooses_packages ]] && for_list+=("${flag[@]}")
        [[ $name == coverprofile ]] && profile=${flag[1]-${flag[0]#*=}}
        if ((${#patterns[@]})); then after+=("${flag[@]}"); else before+=("${flag[@]}"); fi
    done

    # With -e, a package that does not load is listed too, and so fails in its own shard.
    # shellcheck disable=SC2154
    packages=$("$real" list "${for_list[@]}" -e -find -f '{{.ImportPath}}' "${patterns[@]}" 2>/dev/null) || return
    # A path that is no import path depends on where the project lies.
    [[ -n $packages && $'\n'$packages != *$'\n'[_/]* ]] || return
    IFS=$'\n' read -rd '' -a patterns < <(in_shard <<<"$packages")
    if ((${#patterns[@]} == 0)); then
        # A later step may read the profile.
        [[ -z $profile ]] || echo 'mode: set' >"$profile"
        exit 0
    fi
    arguments=("${before[@]}" "${patterns[@]}" "${after[@]}")
}

# shellcheck shell=bash disable=SC2154
# Installs a JavaScript project. No step leaves a lockfile other than it was.

# Husky would write to the repository's settings, which a run may not do.
export HUSKY=0 COREPACK_ENABLE_DOWNLOAD_PROMPT=0 COREPACK_ENABLE_AUTO_PIN=0
export npm_config_audit=false npm_config_fund=false npm_config_engine_strict=false

# Whether the program $1 starts here, with the major version of $2 if that is given.
starts() {
    local version
    version=$("$1" --version 2>/dev/null </dev/null) && [[ -z $2 || ${version%%.*} == "${2%%.*}" ]]
}

# Fetches version $2 of the package manager $1, and offers it if it starts on this Node.js.
fetch_manager() {
    local package=$1 folder=$tools/$1-$2
    [[ $1 != yarn || $2 == 1* ]] || package=@yarnpkg/cli-dist
    local program=$folder/node_modules/.bin/$1
    if [ ! -x "$program" ]; then
        mkdir -p "$folder" && npm install --prefix "$folder" --no-package-lock "$package@$2" || return
    fi
    # pnpm would otherwise switch to the project's version, which is the one that may not start.
    offer "$1" env npm_config_manage_package_manager_versions=false \
        npm_config_package_manager_strict=false "$program"
    starts "$1" ''
}

# Sees to it that the package manager $1 is on the PATH, in version $2 if that can be had.
provide() {
    local usual
    rm -f "$venv/bin/$1" "$offered/$1"
    hash -r
    if starts "$1" "$2"; then return; fi
    if [ -n "$2" ] && fetch_manager "$1" "$2"; then return; fi
    case $1:$2 in
        pnpm:*) usual=10 ;;
        yarn:[2-9]*) usual=4 ;;
        *) usual=1 ;;
    esac
    say "using $1 $usual"
    fetch_manager "$1" "$usual"
}

# npm waits for minutes before it gives up on a registry, and no other option would then help.
# Only npm's own last words count, since a package's script may fail in the same way.
try_npm() {
    local log=$TMPDIR/npm.log
    if grep -Eqs '^npm (error|ERR!) code (ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT)' "$log"; then return 1; fi
    npm "$@" 2>&1 | tee "$log"
    return "${PIPESTATUS[0]}"
}

# Each of these tries the lockfile as it is, and then allows for a manifest that has moved on.
# With the argument `--ignore-scripts` it runs no package's install script.

with_npm() {
    if [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then
        try_npm ci --prefer-offline "$@" || try_npm ci --legacy-peer-deps "$@" ||
            try_npm install --no-save "$@" || try_npm install --no-save --legacy-peer-deps "$@"
    else
        try_npm install --no-package-lock "$@" || try_npm install --no-package-lock --legacy-peer-deps "$@"
    fi
}

with_pnpm() {
    set -- --config.confirm-modules-purge=false --config.strict-peer-dependencies=false \
        --config.engine-strict=false "$@"
    if [ -f pnpm-lock.yaml ]; then
        pnpm install --frozen-lockfile "$@" ||
            preserving pnpm-lock.yaml pnpm install --no-frozen-lockfile "$@"
    else
        pnpm install --no-frozen-lockfile --no-lockfile "$@"
    fi
}

with_yarn() {
    # Yarn checks the version of Node.js before every script too.
    grep -qs ignore-engines ~/.yarnrc || echo 'ignore-engines true' >>~/.yarnrc
    yarn install --pure-lockfile --non-interactive "$@"
}

with_berry() {
    set -- ${1:+--mode=skip-build}
    yarn install --immutable "$@" ||
        YARN_ENABLE_IMMUTABLE_INSTALLS=false preserving yarn.lock yarn install "$@"
}

with_bun() {
    bun install --frozen-lockfile "$@" || bun install --no-save "$@"
}

# Installs with the function $1. One script that fails, such as a download, must not lose the rest.
install_packages() {
    if "$1"; then return; fi
    say "the install failed, so it is tried without the packages' scripts"
    if ! "$1" --ignore-scripts; then
        # Tests must not pass on the versions of an earlier install.
        rm -rf node_modules
        return 1
    fi
    export PUPPETEER_SKIP_DOWNLOAD=1 PUPPETEER_SKIP_CHROMIUM_DOWNLOAD=1 CYPRESS_INSTALL_BINARY=0 \
        PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1 CHROMEDRIVER_SKIP_DOWNLOAD=true
    case $1 in
        with_pnpm) pnpm rebuild --recursive ;;
        with_berry) yarn rebuild ;;
        *) npm rebuild ;;
    esac || say "a dependency's install script failed, and the install goes on"
    for script in postinstall prepare; do
        npm run --if-present "$script" || say "the script $script failed, and the install goes on"
    done
}

install_browsers() {
    if [ -n "${PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD-}" ]; then return; fi
    npx --no playwright install "$@" || say "Playwright could not fetch its browsers"
}

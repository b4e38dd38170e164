# Runs the phases as nixpkgs' generic builder does. Of its fix-up, only man pages are compressed.
set -euo pipefail
shopt -s nullglob
export CC=cc CARGO_HOME=${CARGO_HOME:-$TMPDIR/cargo-home} CARGO_NET_OFFLINE=true
for input in ${nativeBuildInputs-}; do
    [ "$input" = /usr ] || PATH=$input/bin:$PATH
done

runHook() { :; }

wrapProgram() {
    local program=$1 hidden=${1%/*}/.${1##*/}-wrapped
    shift
    mv "$program" "$hidden"
    {
        echo "#!$BASH"
        for (( ; $#; )); do
            case $1 in
            --set) echo "export $2='$3'" ;;
            --set-default) echo "export $2=\${$2-'$3'}" ;;
            *) echo "wrapProgram: unknown option $1" >&2 && exit 1 ;;
            esac
            shift 3
        done
        echo "exec -a \"\$0\" $hidden \"\$@\""
    } >"$program"
    chmod +x "$program"
}

if [ -n "${buildCommand-}" ]; then
    eval "$buildCommand"
    exit
fi
cp -r "$src" source
chmod -R u+w source
cd source
eval "$buildPhase"
eval "$installPhase"
for page in "$out"/share/man/man1/*; do
    if [ -L "$page" ]; then
        ln -s "$(readlink "$page").gz" "$page.gz" && rm "$page"
    else
        gzip -n "$page"
    fi
done
[ -z "${doInstallCheck-}" ] || eval "$installCheckPhase"

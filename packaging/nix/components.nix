# The packages of packages.toml. The files of the tree find each other by their real paths, so a
# package holds links to its own and to those of the packages that it requires.
{ lib, pkgs, clr-rs }:

let
  described = lib.listToAttrs (
    map (package: lib.nameValuePair package.name package) (lib.importTOML ../packages.toml).package
  );
  filesOf = package:
    package.files or [ ] ++ lib.concatMap (name: filesOf described.${name}) (package.requires or [ ]);

  component = name: package:
    pkgs.runCommand "${name}-${clr-rs.version}"
      {
        propagatedBuildInputs = map (name: pkgs.${name}) (package.nix.propagates or [ ]);
        meta = {
          description = package.summary;
          inherit (clr-rs.meta) license platforms;
        };
      }
      ''
        for tree in ${clr-rs} ${clr-rs.icd}; do
          cd "$tree"
          # The fix-up phase has compressed the man pages.
          for file in ${toString (map (file: "${file} ${file}.gz") (filesOf package))}; do
            [ -e "$file" ] && [ ! -e "$out/$file" ] || continue
            mkdir -p "$(dirname "$out/$file")"
            ${if package.nix.copied or false then "cp -a" else "ln -s"} "$tree/$file" "$out/$file"
          done
        done
        mkdir "$out/nix-support"
        echo $propagatedBuildInputs >"$out/nix-support/propagated-build-inputs"
      '';
in
lib.mapAttrs component described

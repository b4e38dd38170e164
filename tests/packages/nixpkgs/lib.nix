builtins // {
  importTOML = file: builtins.fromTOML (builtins.readFile file);
  getLib = package: package.lib or package;
  nameValuePair = name: value: { inherit name value; };
  optional = condition: value: if condition then [ value ] else [ ];
  versionAtLeast = a: b: builtins.compareVersions a b >= 0;
  versions.major = version: builtins.head (builtins.splitVersion version);
  licenses = { mit = "MIT"; asl20 = "Apache-2.0"; llvm-exception = "LLVM-exception"; };

  # Enough to call a module, but not to merge it with others.
  literalMD = text: text;
  mkEnableOption = description: { default = false; inherit description; };
  mkIf = condition: value: if condition then value else { };
  mkOption = { type, default, defaultText, description }@option: option;
  types.package = "package";
}

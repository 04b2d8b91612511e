; Inno Setup's recipe for the Windows installer. build.py runs it.
[Setup]
AppName=Puzzlebox
AppVersion={#Version}
DefaultDirName={autopf}\Puzzlebox
PrivilegesRequired=lowest
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DisableProgramGroupPage=yes

[Files]
Source: "..\..\dist\puzzlebox\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Puzzlebox"; Filename: "{app}\puzzlebox.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.puzzlebox"; ValueType: string; ValueData: "Puzzlebox.Study"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Puzzlebox.Study"; ValueType: string; ValueData: "Puzzlebox study"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Puzzlebox.Study\shell\open\command"; ValueType: string; ValueData: """{app}\puzzlebox.exe"" ""%1"""

; Installs HistProb for the current user, so that no administrator is needed.
; packaging/build.py defines VERSION, APP (the frozen folder), ICON and INSTALLER.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "HistProb"
BrandingText "HistProb ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\HistProb"

!include LogicLib.nsh
!include MUI2.nsh
!include WordFunc.nsh

!define WINDOW "$INSTDIR\histprob-window.exe"
!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\HistProb"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs HistProb ${VERSION} for you alone, and adds it to the Start menu.$\r$\n$\r$\nIt needs no administrator and no internet connection."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows does not let a running program be opened for writing.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "HistProb is running. Save your work, close it, and press Retry." /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

; Only what an installer put there: the user may keep files in the same folder.
!macro RemoveProgram
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\histprob.exe"
  RMDir /r "$INSTDIR\_internal"
  Delete "${WINDOW}"
  Delete "$INSTDIR\histprob.exe"
!macroend

; Adds (+) or removes (-) our folder. A PATH too long for NSIS reads as empty, and writing it back would destroy it.
!macro ChangePath sign
  ; The size in bytes of the user's PATH, which stays 0 if there is none.
  System::Call 'advapi32::RegGetValueW(p 0x80000001, w "Environment", w "Path", i 0x10000006, p 0, p 0, *i 0 r1)'
  StrLen $2 "$INSTDIR"
  IntOp $1 $1 / 2
  IntOp $1 $1 + $2
  IntOp $1 $1 + 8
  ${If} $1 < ${NSIS_MAX_STRLEN}
    ReadRegStr $0 HKCU Environment Path
    ${WordAdd} "$0" ";" "${sign}$INSTDIR" $0
    WriteRegExpandStr HKCU Environment Path "$0"
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
  ${Else}
    DetailPrint "Your PATH is very long, so it was left as it is."
  ${EndIf}
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  ; The shortcut starts in this folder, and so do the file dialogs.
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\HistProb.lnk" "${WINDOW}"

  WriteRegStr HKCU "${CLASSES}\.histprob" "" "HistProb.Project"
  WriteRegStr HKCU "${CLASSES}\HistProb.Project" "" "HistProb project"
  WriteRegStr HKCU "${CLASSES}\HistProb.Project\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\HistProb.Project\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes
  !insertmacro ChangePath +

  WriteRegStr HKCU "${ENTRY}" DisplayName "HistProb"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\HistProb.lnk"
  DeleteRegKey HKCU "${CLASSES}\.histprob"
  DeleteRegKey HKCU "${CLASSES}\HistProb.Project"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro AnnounceFileTypes
  !insertmacro ChangePath -
SectionEnd

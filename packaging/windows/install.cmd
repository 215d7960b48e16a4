@echo off
rem Has this folder's Roomwright open the user's projects.
reg add HKCU\Software\Classes\.roomwright /ve /d Roomwright.Project /f
reg add HKCU\Software\Classes\Roomwright.Project\shell\open\command /ve /d "\"%~dp0roomwright.exe\" \"%%1\"" /f

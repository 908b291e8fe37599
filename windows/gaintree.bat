@echo off
title gaintree
if not exist "%~dp0python\python.exe" goto still_zipped
rem Unlike cd, pushd also enters a folder on the network.
pushd "%~dp0"
python\python.exe -m gaintree app %*
if errorlevel 1 pause
popd
exit /b

:still_zipped
chcp 65001 >nul
echo Unpack the zip first: right-click it, choose "Extract All", and open gaintree.bat in the new folder.
echo 请先解压：右键单击压缩包，选择“全部解压缩”，再双击新文件夹里的 gaintree.bat。
pause

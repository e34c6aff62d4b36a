@echo off
rem Builds Sluice if it is out of date, then serves. The Windows twin of ./sluice.
setlocal
pushd "%~dp0"

set "JDK="
if defined JAVA_HOME call :consider "%JAVA_HOME%"
for /f "delims=" %%j in ('where javac 2^>nul') do call :consider "%%~dpj.."
for /d %%j in ("%ProgramFiles%\Eclipse Adoptium\*" "%ProgramFiles%\Java\*" "%ProgramFiles%\Microsoft\jdk*" "%USERPROFILE%\.jdks\*") do call :consider "%%~j"
if not defined JDK (
  echo Sluice needs JDK 25 or later and found none. Get one from https://adoptium.net, or set JAVA_HOME to yours. 1>&2
  exit /b 1
)
set "JAVA_HOME=%JDK%"

if "%~1"=="" goto serve
if "%~1"=="serve" goto serve
for %%c in (apply export run test-flows backup restore) do if "%~1"=="%%c" goto command
if "%~1"=="build" goto build
if "%~1"=="test" goto test
if "%~1"=="format" goto format
if "%~1"=="docs" goto docs
if "%~1"=="bench" goto bench
echo The commands are serve ^(the default^), apply, export, run, test-flows, backup, restore, build, test, bench, docs and format. 1>&2
exit /b 1

:serve
call :build || exit /b 1
"%JAVA_HOME%\bin\java" @src\main\jvm.options %SLUICE_JAVA_OPTIONS% -jar target\sluice.jar
exit /b

:command
call :build || exit /b 1
popd
"%JAVA_HOME%\bin\java" "@%~dp0src\main\jvm.options" %SLUICE_JAVA_OPTIONS% -jar "%~dp0target\sluice.jar" %*
exit /b

:test
for /f "tokens=1,* delims= " %%a in ("%*") do call :maven -Pchecks clean verify %%b
exit /b

:docs
call :maven --quiet "-Dtest=ReferenceTest,PluginApiTest" -Dsluice.docs=true test
exit /b

:bench
call :build || exit /b 1
call :maven --quiet -Dtest.jit= -Dtest=*Benchmark test
exit /b

:format
call :maven --quiet spotless:apply generate-resources frontend:npm@format
exit /b

:build
if not exist target\sluice.jar goto package
powershell -NoProfile -Command "$built = (Get-Item target\sluice.jar).LastWriteTime; exit [int][bool](@(Get-ChildItem -Recurse src\main, flow-nodes\src\main, frontend\src, db, themes, examples) + @(Get-Item pom.xml, frontend\*.*) | Where-Object LastWriteTime -gt $built)" && exit /b 0
:package
echo Building Sluice. The first time takes a few minutes. 1>&2
call :maven --quiet -Dmaven.test.skip package && exit /b 0
del /q target\sluice.jar 2>nul
exit /b 1

:maven
where mvn >nul 2>nul || (
  echo Sluice needs Maven to build and found no mvn on PATH. See https://maven.apache.org/install.html. 1>&2
  exit /b 1
)
call mvn --batch-mode --no-transfer-progress %*
exit /b

:consider
if defined JDK exit /b
if not exist "%~1\bin\javac.exe" exit /b
findstr /r /c:"^JAVA_VERSION=.2[5-9]" /c:"^JAVA_VERSION=.[3-9][0-9]" "%~1\release" >nul 2>nul && set "JDK=%~f1"
exit /b

#!/bin/sh
# Leads a process group, and cleans up for a parent that was killed. The parent holds the other end
# of standard input, so `read` returns when it dies. $1, if given, is a folder to remove.
trap '' HUP INT TERM
read -r _
kill -s TERM 0
if [ -n "$1" ]; then
  rm -rf -- "$1"
  # Again, once the other groups' watchdogs have ended whatever still wrote there.
  sleep 1
  rm -rf -- "$1"
else
  sleep 0.5
  kill -s KILL 0
fi

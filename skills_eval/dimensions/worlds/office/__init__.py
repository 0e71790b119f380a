"""An office whose mail, calendar, tickets and other apps are commands of one program, `./office`.

The program holds no data. It hands its arguments to our process through files in the trial's
folder (`channel`), so an agent reaches an app's records only through that app's commands.
"""

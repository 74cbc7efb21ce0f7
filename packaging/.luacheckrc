std = "min"
read_globals = { "Dir", "get_version", "run_user_scripts_when_superuser", "running_superuser" }

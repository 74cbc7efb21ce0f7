-- sinckit's Wireshark plugin as the Debian package installs it, with the default profile.
-- A protocol can be registered only once, so this copy stands back for a user's own.
do
    local function start_of(path, length)
        local file = io.open(path, "rb")
        if not file then return "" end
        local text = file:read(length)
        file:close()
        return text or ""
    end

    local function is_plugin(path)
        local mark = "-- sinckit's Wireshark plugin:"
        return start_of(path, #mark) == mark
    end

    local function has_plugin(folder, depth)
        local is_folder, entries = pcall(Dir.open, folder)
        if not (is_folder and entries) then return false end
        for name in entries do
            local path = folder .. "/" .. name
            if name:match("%.lua$") and is_plugin(path) then return true end
            if depth > 0 and has_plugin(path, depth - 1) then return true end
        end
        return false
    end

    -- Lua is not told of `-X lua_script`, which loads after this file.
    local function is_plugin_named_on_command_line()
        for path in start_of("/proc/self/cmdline", "*a"):gmatch("lua_script:([%C]+)") do
            if is_plugin(path) then return true end
        end
        return false
    end

    local function has_personal_plugin()
        -- From 4.4, root's own plugins are never loaded.
        local major, minor = get_version():match("(%d+)%.(%d+)")
        if running_superuser and tonumber(major) * 100 + tonumber(minor) >= 404 then return false end
        return has_plugin(Dir.personal_plugins_path(), 2) or has_plugin(Dir.personal_config_path("plugins"), 2)
    end

    local loads_user_scripts = not running_superuser or run_user_scripts_when_superuser
    if loads_user_scripts and (has_personal_plugin() or is_plugin_named_on_command_line()) then return end
end


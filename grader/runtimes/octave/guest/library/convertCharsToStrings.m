function value = convertCharsToStrings(value)
  if ischar(value) || iscellstr(value)
    value = string(value);
  end
end

function text = replace(text, old, new)
  text = strrep(text, char(old), char(new), 'overlaps', false);
end

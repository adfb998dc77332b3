function text = erase(text, part)
  text = replace(text, part, '');
end

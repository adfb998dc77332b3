function joined = join(texts, delimiter)
  if nargin == 1
    delimiter = ' ';
  end
  if isvector(texts)
    texts = texts(:)';
  end
  joined = cellfun(@(row) strjoin(row, strrep(delimiter, '\', '\\')), num2cell(texts, 2), 'UniformOutput', false);
end

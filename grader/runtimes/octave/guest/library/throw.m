function throw(failure)
  error(struct('message', failure.message, 'identifier', failure.identifier));
end
